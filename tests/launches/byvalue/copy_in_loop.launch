version 1

# The kernel strides by 1,024 threads, so it cannot have more.
kernel shade_all
grid 32
block 32
buffer t f32[32768] random -1 1
arg f32[40] random -1 1 s32 10
arg ptr t
arg s32 32768
