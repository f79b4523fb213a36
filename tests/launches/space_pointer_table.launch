version 1
kernel batched_axpy
grid 1024 4
block 256
buffer y f32[4194304] random -1 1
buffer x f32[4194304] random -1 1
buffer ys ptr[4] y y+4194304 y+8388608 y+12582912
buffer xs ptr[4] x x+4194304 x+8388608 x+12582912
buffer alpha f32[4] random -1 1
arg ptr ys
arg ptr xs
arg ptr alpha
arg s32 1000000
