version 1

# struct Span { float *p; int n; }
kernel checked_copy
grid 16384
block 256
buffer in f32[4194304] random -1 1
buffer out f32[4194304] 0
arg ptr in s32 4194304
arg ptr out s32 4194304
