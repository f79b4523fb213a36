version 1
kernel in_parameters
grid 1 2
block 32
buffer u f32[2856] random 1 2
buffer speed f32[2856] random 1 2
buffer velocity f32[2856] random 1 2
buffer next f32[2856] random 1 2
arg ptr u
arg ptr speed
arg ptr velocity
arg ptr next
arg s32 34
arg s32 4
arg s32 21
