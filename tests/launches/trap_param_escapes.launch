version 1
kernel fill_noise
grid 4096
block 256
buffer out u32[7340032] 0
arg u32[8] random 0 0xffffffff s32 3
arg ptr out
arg s32 7
