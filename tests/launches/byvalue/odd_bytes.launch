version 1

kernel words
grid 4096
block 256
buffer out u32[1048576] 0
arg s8 3
arg u8[131] random 0 255
arg ptr out
