version 1
kernel blur_row
grid 4096
block 256
buffer in f32[4194306] random -1 1
buffer w f32[3] 0.25 0.5 0.25
buffer out f32[4194304] 0
arg ptr in ptr w ptr out
