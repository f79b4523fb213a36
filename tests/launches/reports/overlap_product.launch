version 1

kernel product
grid 32 64
block 16 8
buffer a f32[262144] random -1 1
buffer b f32[262144] random -1 1
buffer c f32[262144] 0
arg ptr a
arg ptr b
arg ptr c
arg s32 512
arg f32 0.5
