version 1
kernel in_parameters
grid 2
block 32
buffer in f32[1216] random 1 2
buffer mean f32[2] random 1 2
buffer inverse_deviation f32[2] random 1 2
buffer gain f32[608] random 1 2
buffer out f32[1216] random 1 2
arg ptr in
arg ptr mean
arg ptr inverse_deviation
arg ptr gain
arg ptr out
arg s32 608
