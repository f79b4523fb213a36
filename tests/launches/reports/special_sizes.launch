version 1

# The sizes that the case's --specialize names: 800 images of 96 by 56, plus a tile of 12 by 7.
kernel add_tiled
grid 16800
block 256
buffer a f32[4300800] random -1 1
buffer b f32[84] random -1 1
buffer out f32[4300800] 0
arg ptr a
arg ptr b
arg ptr out
arg u32 4300800
arg u32 96
arg u32 56
arg u32 12
arg u32 7
