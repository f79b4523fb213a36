version 1

# struct Tap { signed char dx, dy; short weight; unsigned char shift; }; five of 25, and a count.
kernel filter_sparse
grid 4096
block 256
buffer in s32[1050626] random 0 255
buffer out s32[1048576] 0
arg s8 5
arg s8[2] 0 -1 s16 3 u8[2] 1 0 s8[2] -1 0 s16 -7 u8[2] 2 0 s8[2] 0 0 s16 40 u8[2] 0 0 s8[2] 1 0 s16 -7 u8[2] 2 0 s8[2] 0 1 s16 3 u8[2] 1 0 u8[120] 0 u8 5
arg ptr in+4100
arg ptr out
arg s32 1024
