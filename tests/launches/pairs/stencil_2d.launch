version 1
grid 8 511
block 256
buffer in f32[4194304] random -1 1
buffer out f32[4194304] 0

kernel in_struct
arg ptr in ptr out s32 2048 s32 2048

kernel in_parameters
arg ptr in
arg ptr out
arg s32 2048
arg s32 2048
