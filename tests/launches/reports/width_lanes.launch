version 1

kernel amplify
grid 4096
block 256
buffer in f32[4194304] random -1 1
buffer out f32[4194304] 0
arg ptr in
arg ptr out
arg f32 0.5
arg s32 1048576
