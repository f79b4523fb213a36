version 1
kernel route_values
grid 16384
block 256
buffer key s32[4194304] random -100 100
buffer val f32[4194304] random -1 1
buffer low f32[4194304] 0
buffer high f32[4194304] 0
buffer side s32[4194304] 0
arg ptr key
arg ptr val
arg ptr low
arg ptr high
arg ptr side
arg s32 7
arg s32 4194204
