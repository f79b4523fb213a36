version 1
grid 2048
block 256
buffer data f32[8388608] random -1 1
buffer mean f32[524288] 0
buffer variance f32[524288] 0

kernel in_struct
arg ptr data ptr mean ptr variance s32 16 s32 524200

kernel in_parameters
arg ptr data
arg ptr mean
arg ptr variance
arg s32 16
arg s32 524200
