version 1
kernel sum_quarters
grid 16384
block 256
buffer in f32[16777216] random -1 1
buffer out f32[16777216] 0
arg ptr in
arg ptr out
