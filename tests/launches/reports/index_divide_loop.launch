version 1

# 16 images of 640 by 480, plus a tile of 12 by 7.
kernel add_tiled
grid 1024
block 256
buffer a f32[4915200] random -1 1
buffer b f32[84] random -1 1
buffer out f32[4915200] 0
arg ptr a
arg ptr b
arg ptr out
arg s32 4915200
arg s32 640
arg s32 480
arg s32 12
arg s32 7
