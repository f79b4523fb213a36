version 1

kernel rational
grid 4096
block 256
buffer x f32[1048576] random 0 1
arg f32[48] random 0 1 s32 12
arg f32[48] random 1 2 s32 9
arg ptr x
