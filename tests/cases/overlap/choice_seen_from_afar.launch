version 1
kernel k
block 2
buffer a u8[4294967400] 1
arg ptr a+2147483648
arg ptr a
arg u32 2147483647
