version 1
kernel in_parameters
grid 2
block 32
buffer data f32[1216] random 1 2
buffer mean f32[64] random 1 2
buffer variance f32[64] random 1 2
arg ptr data
arg ptr mean
arg ptr variance
arg s32 19
arg s32 64
