version 1
kernel in_parameters
grid 2
block 32
buffer samples f32[1216] random 1 2
buffer range f32[2] 1 16
buffer bins s32[16] 0
arg ptr samples
arg ptr range
arg ptr bins
arg s32 1216
arg s32 16
