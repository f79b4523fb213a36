version 1
kernel grade_planes
grid 4 1024 4
block 256
buffer in f32[4194304] random 0 1
buffer out f32[4194304] 0
arg ptr[4] in in+4194304 in+8388608 in+12582912 ptr[4] out out+4194304 out+8388608 out+12582912 f32[100] random -1 1 s32 1000 s32 1024 s32[4] 1024
