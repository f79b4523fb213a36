version 1
grid 4096
block 256
buffer force f32[3145728] random -1 1
buffer mass f32[1048576] random 1 2
buffer velocity f32[3145728] random -1 1
buffer position f32[3145728] random -1 1
buffer energy f32[1048576] 0

kernel in_struct
arg ptr force ptr mass ptr velocity ptr position ptr energy s32 1048500 f32 0.125

kernel in_parameters
arg ptr force
arg ptr mass
arg ptr velocity
arg ptr position
arg ptr energy
arg s32 1048500
arg f32 0.125
