version 1
grid 2048
block 256
buffer table f32[1048576] random -1 1
buffer index s32[524288] random 0 65535
buffer scale f32[524288] random -1 1
buffer out f32[8388608] 0

kernel in_struct
arg ptr table ptr index ptr scale ptr out s32 524200 s32 16

kernel in_parameters
arg ptr table
arg ptr index
arg ptr scale
arg ptr out
arg s32 524200
arg s32 16
