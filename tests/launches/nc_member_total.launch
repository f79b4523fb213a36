version 1
kernel march
grid 2048
block 256
buffer density f64[8388608] random 0 1
buffer depth f64[524288] 0
arg ptr density ptr depth s32 524200 s32 15
arg f64 0.125
