version 1
kernel expand_nibbles
grid 16384
block 256
buffer packed u8[4194304] random 0 255
buffer out f32[8388608] 0
arg ptr packed
arg ptr out
arg f32 0.5
arg s32 4194204
