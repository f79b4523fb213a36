version 1
kernel in_parameters
grid 2
block 32
buffer basis f32[38] random 1 2
buffer weight f32[1216] random 1 2
buffer load f32[128] random 1 2
arg ptr basis
arg s64 2
arg ptr weight
arg s64 64
arg ptr load
arg s64 64
arg s32 64
arg s32 19
