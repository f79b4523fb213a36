version 1
grid 8 2044
block 256
buffer image f32[4194304] random -1 1
buffer filter f32[25] random -1 1
buffer out f32[4194304] 0

kernel in_struct
arg ptr image ptr filter ptr out s32 2048 s32 5

kernel in_parameters
arg ptr image
arg ptr filter
arg ptr out
arg s32 2048
arg s32 5
