version 1

# The kernel indexes by thread alone, so one block covers it.
kernel quad
grid 1
block 1024
buffer in f32[4096] random -1 1
buffer out f32[4096] 0
arg ptr in
arg ptr out
arg f32 1.5
