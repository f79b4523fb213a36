version 1

# struct Vector { float *data; long long length; };
kernel add
grid 16384
block 256
buffer a f32[4194300] random -1 1
buffer b f32[4194300] random -1 1
buffer c f32[4194300] 0
arg ptr a s64 4194300
arg ptr b s64 4194300
arg ptr c s64 4194300
