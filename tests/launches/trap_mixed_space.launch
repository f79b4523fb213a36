version 1
kernel filter_any
grid 16384
block 256
variable builtin_taps f32[64] random -1 1
buffer in f32[4194368] random -1 1
buffer taps f32[64] random -1 1
buffer out f32[4194304] 0
arg ptr in
arg ptr taps
arg ptr out
arg s32 11
arg s32 1
