version 1
kernel k
buffer a u32[64] 3
variable out ptr a
arg ptr a
arg u32 100
