version 1
kernel diffuse_columns
grid 2048
block 256
buffer heat f32[8388608] random -1 1
buffer cond f32[8388608] random 0 1
buffer next f32[8388608] 0
buffer flux f32[8388608] 0
arg ptr heat ptr cond ptr next ptr flux s32 524200 s32 15
arg f32 0.125
