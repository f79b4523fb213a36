version 1
kernel k
buffer a u8[4] 1
buffer out s32[1] 0
arg ptr a
arg ptr a+1
arg ptr out
