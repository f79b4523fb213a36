version 1

kernel filter_stage
grid 4096
block 256
buffer x f32[1048610] random -1 1
buffer out f32[1048576] 0
arg f32[34] random -1 1 s32 12 f32[34] 0 s32 0 f32[34] 0 s32 0 f32[34] 0 s32 0
arg ptr x
arg ptr out
