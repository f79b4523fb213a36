version 1
grid 8 512
block 64
buffer left f64[262144] random -1 1
buffer right f64[262144] random -1 1
buffer result f64[262144] 0

kernel in_struct
arg ptr left ptr right ptr result s32 512

kernel in_parameters
arg ptr left
arg ptr right
arg ptr result
arg s32 512
