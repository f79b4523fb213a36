version 1
kernel sum_sources
grid 32768
block 128
buffer hot f32[128] random -1 1
buffer cold f32[384] random -1 1
buffer table ptr[163840] cold cold+512 cold+1024
buffer out f32[4194304] 0
arg ptr table
arg ptr hot
arg ptr out
arg s32 5
