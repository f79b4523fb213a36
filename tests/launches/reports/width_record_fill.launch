version 1

# A record of 256 bytes for each thread.
kernel retire
grid 1024
block 64
buffer live u32[4194304] ramp 1 1
buffer saved u32[4194304] 0
arg ptr live
arg ptr saved
