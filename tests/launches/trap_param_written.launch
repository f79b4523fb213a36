version 1
kernel spend_quota
grid 4096
block 256
buffer request s32[7340032] random 0 99
buffer granted s32[1048576] 0
arg s32[16] random 0 2
arg ptr request
arg ptr granted
arg s32 7
