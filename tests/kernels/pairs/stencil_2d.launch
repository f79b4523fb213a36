version 1
kernel in_parameters
grid 1 2
block 32
buffer in f32[340] random 1 2
buffer out f32[340] random 1 2
arg ptr in
arg ptr out
arg s32 34
arg s32 10
