version 1
kernel scale_aligned
grid 4 1024
block 256
buffer in f32[4194308] random -1 1
buffer out f32[4194308] 0
arg ptr in+4
arg ptr out+8
arg u64 16384
arg s32 1000
arg f32 1.5
