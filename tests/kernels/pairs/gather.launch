version 1
kernel in_parameters
grid 2
block 32
buffer table f32[190] random 1 2
buffer index s32[64] random 0 9
buffer scale f32[64] random 1 2
buffer out f32[1216] random 1 2
arg ptr table
arg ptr index
arg ptr scale
arg ptr out
arg s32 64
arg s32 19
