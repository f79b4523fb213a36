version 1

# Twelve bytes in and sixteen out, for each thread.
kernel widen12
grid 4096
block 256
buffer raw u8[12582912] random 0 255
buffer out u16[8388608] 0
arg ptr raw
arg ptr out
