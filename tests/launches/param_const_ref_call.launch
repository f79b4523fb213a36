version 1
kernel update_stress
grid 16384
block 256
buffer strain f32[4194304] random 0 2
buffer stress f32[4194304] 0
arg f32[16] ramp 0 0.125 f32[16] random 0 1 s32 13
arg ptr strain
arg ptr stress
arg s32 4194204
