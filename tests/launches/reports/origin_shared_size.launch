version 1

# struct V { float *p; long long n; }; the kernel is for one block.
kernel k
block 1024
buffer in f32[2048] random -1 1
buffer out f32[1024] 0
arg ptr in s64 1024
arg ptr out s64 1024
arg s64 1024
arg s64 100
