version 1

kernel overlaps
grid 4096
block 256
buffer x f32[1048576] random -1 1
arg f32[3] random -1 0 f32[3] random 0 1
arg f32[3] random -1 0 f32[3] random 0 1
arg ptr x
