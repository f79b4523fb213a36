version 1
kernel in_parameters
grid 1 2
block 32
buffer image f32[304] random 1 2
buffer filter f32[49] random 1 2
buffer out f32[76] random 1 2
arg ptr image
arg ptr filter
arg ptr out
arg s32 38
arg s32 7
