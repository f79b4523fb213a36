version 1

# struct Sheet { float *cells; long long rows, cols, total; };
kernel bump_all
grid 4096
block 256
buffer to f32[1048576] 0
buffer from f32[1048576] random -1 1
arg ptr to s64 256 s64 4096 s64 1048576
arg ptr from s64 256 s64 4096 s64 1048576
