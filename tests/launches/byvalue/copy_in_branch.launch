version 1

# Blocks that differ only in y would update the same cells.
kernel fill_ghosts
grid 4096
block 256
buffer cells f64[4194304] random -1 1
buffer on_edge s32[1048576] random 0 1
arg ptr cells
arg ptr on_edge
arg f64[24] random -1 1 s32[6] 0 1
arg s32 4
