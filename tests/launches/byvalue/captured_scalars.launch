version 1

kernel look_up
grid 4096
block 256
buffer out f32[1048576] 0
buffer index s32[1048576] random 0 39
arg f32[40] random -1 1
arg s32 1048500
arg f32 0.5
arg ptr out
arg ptr index
