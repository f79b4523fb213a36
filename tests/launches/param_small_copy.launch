version 1
kernel make_contiguous
grid 16384
block 256
buffer out f32[4194304] 0
buffer in f32[4194304] random -1 1
arg ptr out
arg ptr in
arg s32[6] 16 64 64 64 1 1 s32[6] 1 16 65536 1024 0 0 s32 4
arg s32 4194204
