version 1
grid 2048
block 256
buffer basis f32[32] random -1 1
buffer weight f32[8388608] random -1 1
buffer load f32[1048576] 0

kernel in_struct
arg ptr basis s64 2 ptr weight s64 524288 ptr load s64 524288 s32 524200 s32 16

kernel in_parameters
arg ptr basis
arg s64 2
arg ptr weight
arg s64 524288
arg ptr load
arg s64 524288
arg s32 524200
arg s32 16
