version 1
kernel k
buffer a u8[4] 1
buffer out s32[1] 0
buffer b u8[4] 1
arg ptr a
arg ptr a+1
arg ptr b
arg ptr out
arg s32 0
