version 1
kernel damp_component
grid 2 512 3
block 256
buffer u f32[4194304] random -1 1
buffer v f32[4194304] random -1 1
buffer w f32[4194304] random -1 1
arg ptr u s32[3] -1 0 0 s32[3] 1 512 262144
arg ptr v s32[3] 0 -1 0 s32[3] 1 512 262144
arg ptr w s32[3] 0 0 -1 s32[3] 1 512 262144
arg f32 0.75
arg s32 500
arg s32 510
arg s32 14
