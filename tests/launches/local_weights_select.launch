version 1
kernel sample_grid
grid 16384
block 256
buffer grid f32[4096] random -1 1
buffer pos f32[4194304] random 2 4000
buffer out f32[4194304] 0
arg ptr grid
arg ptr pos
arg ptr out
arg s32 4194204
arg s32 1
arg s32 2
