version 1

# One row of threads, each in its own column of the pool.
kernel walk
block 32
shared 16384
buffer out f64[32] 0
buffer len s32[25] 0 768
arg ptr out
arg ptr len
arg s32 24
arg s32 32
