version 1

# The kernel is written for one block.
kernel k
block 1024
buffer axes s32[16384] random 0 2
buffer in s32[49152] random -3 3
buffer out s32[16384] 0
arg ptr axes
arg ptr in
arg ptr out
arg s32 16384
