version 1
kernel k
buffer b u8[4] 1
buffer out s32[1] 0
arg ptr[4] b b+1 b+2 b+3
arg ptr out
arg s32 0
