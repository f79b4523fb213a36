version 1
grid 2 1022
block 256
buffer u f32[8388608] random -1 1
buffer speed f32[8388608] random 0 0.1
buffer velocity f32[8388608] random -1 1
buffer next f32[8388608] 0

kernel in_struct
arg ptr u ptr speed ptr velocity ptr next s32 512 s32 1024 s32 16

kernel in_parameters
arg ptr u
arg ptr speed
arg ptr velocity
arg ptr next
arg s32 512
arg s32 1024
arg s32 16
