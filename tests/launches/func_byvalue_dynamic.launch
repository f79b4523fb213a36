version 1
kernel shade_rows
grid 8 2048
block 256
buffer t f32[4194304] random 0 1
buffer out f32[4194304] 0
arg f32[12] random 0 1 f32 1.5 f32 0.25
arg ptr t
arg ptr out
arg s32 2000
