version 1
kernel stamp_bytes
grid 16384
block 256
buffer out u8[4194304] random 0 255
arg u8[48] random 1 255
arg ptr out
arg s32 4194204
