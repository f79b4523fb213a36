version 1
kernel transpose_tiles
grid 64 64
block 32 8
shared 4352
buffer in f32[4194304] random -1 1
buffer out f32[4194304] 0
arg ptr in
arg ptr out
arg s32 2048
