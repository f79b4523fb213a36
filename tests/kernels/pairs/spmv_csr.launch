version 1
kernel in_parameters
grid 2
block 32
buffer row_start s32[65] ramp 0 19
buffer column s32[1216] random 0 63
buffer value f32[1216] random 1 2
buffer x f32[64] random 1 2
buffer y f32[64] random 1 2
arg ptr row_start
arg ptr column
arg ptr value
arg ptr x
arg ptr y
arg s32 64
