version 1

# struct Column { u64 base; long long length, stride; }; the columns of a table of points.
# Each thread searches the last 64.
kernel nearest
grid 1024
block 256
buffer points f32[786432] random -1 1
buffer out f32[262144] 0
arg ptr points s64[2] 262144 12
arg ptr points+4 s64[2] 262144 12
arg ptr points+8 s64[2] 262144 12
arg ptr out
arg s64 262080
