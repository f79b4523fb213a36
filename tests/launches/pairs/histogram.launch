version 1
grid 2048
block 256
buffer samples f32[4194304] random -1 1
buffer range f32[2] -1 512
buffer bins s32[1024] 0

kernel in_struct
arg ptr samples ptr range ptr bins s32 4194204 s32 1024

kernel in_parameters
arg ptr samples
arg ptr range
arg ptr bins
arg s32 4194204
arg s32 1024
