version 1
grid 2048
block 256
buffer in f32[4194304] random -1 1
buffer mean f32[2048] random -1 1
buffer inverse_deviation f32[2048] random 1 2
buffer gain f32[2048] random -1 1
buffer out f32[4194304] 0

kernel in_struct
arg ptr in ptr mean ptr inverse_deviation ptr gain ptr out s32 2048

kernel in_parameters
arg ptr in
arg ptr mean
arg ptr inverse_deviation
arg ptr gain
arg ptr out
arg s32 2048
