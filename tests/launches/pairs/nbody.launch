version 1
# The work grows with the square of the size, so the blocks are small: one for each SM.
grid 128
block 32
buffer x f32[4096] random -1 1
buffer y f32[4096] random -1 1
buffer mass f32[4096] random 0 1
buffer ax f32[4096] 0
buffer ay f32[4096] 0

kernel in_struct
arg ptr x ptr y ptr mass ptr ax ptr ay s32 4096

kernel in_parameters
arg ptr x
arg ptr y
arg ptr mass
arg ptr ax
arg ptr ay
arg s32 4096
