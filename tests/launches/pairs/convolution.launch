version 1
grid 8 2045 # a filter of 4 by 4, which passes the test for vector loads
block 256
buffer image f32[4194304] random -1 1
buffer filter f32[16] random -1 1
buffer out f32[4194304] 0

kernel in_struct
arg ptr image ptr filter ptr out s32 2048 s32 4

kernel in_parameters
arg ptr image
arg ptr filter
arg ptr out
arg s32 2048
arg s32 4
