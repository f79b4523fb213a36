version 1
kernel in_parameters
grid 2
block 32
buffer x f32[51] random 1 2
buffer y f32[51] random 1 2
buffer mass f32[51] random 1 2
buffer ax f32[51] random 1 2
buffer ay f32[51] random 1 2
arg ptr x
arg ptr y
arg ptr mass
arg ptr ax
arg ptr ay
arg s32 51
