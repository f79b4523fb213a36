version 1

kernel charge_density
grid 1024
block 256
buffer density f64[3145728] random 0 1
buffer out f64[524288] 0
arg f64[10] random -1 1 f64[10] random 1 2 s32 6
arg ptr density
arg ptr out
arg s32 524288
