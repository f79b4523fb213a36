version 1
kernel add_bias_after_wait
grid 16384
block 256
buffer act f32[4194304] random -1 1
buffer bias f32[100] random -1 1
buffer out f32[4194304] 0
arg ptr act
arg ptr bias
arg ptr out
arg s32 4194204
arg s32 100
