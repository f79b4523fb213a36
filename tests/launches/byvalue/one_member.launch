version 1

kernel blur_down
grid 4096
block 256
buffer in f32[1048616] random -1 1
buffer out f32[1048576] 0
arg ptr in ptr out s32 1048500 f32[40] random 0 1 s32 4 f32[40] random 0 1 s32 11
