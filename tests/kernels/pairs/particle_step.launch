version 1
kernel in_parameters
grid 2
block 32
buffer force f32[192] random 1 2
buffer mass f32[64] random 1 2
buffer velocity f32[192] random 1 2
buffer position f32[192] random 1 2
buffer energy f32[64] random 1 2
arg ptr force
arg ptr mass
arg ptr velocity
arg ptr position
arg ptr energy
arg s32 64
arg f32 0.01
