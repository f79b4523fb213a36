version 1
kernel pick_shade
grid 16384
block 256
buffer out f32[4194304] 0
arg f32[48] random 1 2
arg f32[48] random 3 4
arg ptr out
