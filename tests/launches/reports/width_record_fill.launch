version 1

# A page of 64 words for each thread.
kernel retire
grid 512
block 256
buffer live u32[8388608] random 0 1000000
buffer saved u32[8388608] 0
arg ptr live
arg ptr saved
