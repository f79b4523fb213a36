version 1
kernel in_parameters
grid 1 2
block 32
buffer left f64[729] random 1 2
buffer right f64[729] random 1 2
buffer result f64[729] random 1 2
arg ptr left
arg ptr right
arg ptr result
arg s32 27
