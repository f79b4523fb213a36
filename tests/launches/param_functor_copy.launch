version 1
kernel smooth_all
grid 16384
block 256
buffer in f64[4194304] random -1 1
buffer out f64[4194304] 0
arg ptr in ptr out f64[32] random 0 1 s32 11
arg s32 4194204
