version 1
kernel running_decay
grid 2048
block 256
buffer prev f32[8388608] random -1 1
buffer cur f32[8388608] 0
arg ptr prev
arg ptr cur
arg s32 524200
arg s32 15
arg f32 0.75
