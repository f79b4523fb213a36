version 1

kernel picks
grid 4096
block 256
buffer quads f32[5242885] random -1 1
buffer out f32[1048576] 0
arg ptr quads
arg ptr out
