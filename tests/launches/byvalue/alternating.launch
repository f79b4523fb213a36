version 1

kernel cascade
grid 4096
block 256
buffer signal f32[1048576] random -1 1
arg f32[36] random -1 1
arg f32[36] random -1 1
arg ptr signal
arg s32 40
