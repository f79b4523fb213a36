version 1

# struct Plane { u64 pitch; double *px; }; all of a 2,049 by 1,025 image but its first row and column.
kernel pair_rows
grid 8192
block 256
buffer src f64[2100225] random -1 1
buffer dst f64[2100225] 0
arg u64 2049 ptr src
arg u64 2049 ptr dst
arg u64 1
arg u64 1
arg u64 2048
