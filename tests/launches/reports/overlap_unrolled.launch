version 1

kernel blend
grid 4096
block 256
buffer x f32[4194304] random -1 1
buffer y f32[4194304] random -1 1
buffer z f32[4194304] 0
arg ptr x
arg ptr y
arg ptr z
arg f32 0.5
