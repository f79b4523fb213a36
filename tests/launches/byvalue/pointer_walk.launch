version 1

kernel rank_all
grid 1024
block 256
buffer x f32[262144] random 0 1
buffer out s32[262144] 0
arg f32[500] ramp 0 0.015625 s32 500
arg ptr x
arg ptr out
