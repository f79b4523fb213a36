version 1
grid 2048
block 256
buffer row_start s32[524289] ramp 0 12
buffer column s32[6291456] random 0 524287
buffer value f32[6291456] random -1 1
buffer x f32[524288] random -1 1
buffer y f32[524288] 0

kernel in_struct
arg ptr row_start ptr column ptr value ptr x ptr y s32 524200

kernel in_parameters
arg ptr row_start
arg ptr column
arg ptr value
arg ptr x
arg ptr y
arg s32 524200
