version 1

# The kernel reads no block number, so it is one block.
kernel quad
block 1024
buffer in f32[4096] random -1 1
buffer out f32[4096] 0
arg ptr in
arg ptr out
arg f32 0.5
