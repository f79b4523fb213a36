version 1
kernel apply_response
grid 8 2048
block 256
variable response f32[96] random -1 1
buffer in f32[4194304] random -1 1
buffer out f32[4194304] 0
arg ptr in
arg ptr out
arg s32 2048
arg s32 9
