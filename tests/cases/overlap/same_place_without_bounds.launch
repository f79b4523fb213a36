version 1
kernel k
block 2
buffer a u32[64] 3
buffer s u64[8] 0
arg ptr a
arg ptr a
arg ptr s
arg u32 0
