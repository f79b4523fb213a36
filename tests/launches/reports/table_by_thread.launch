version 1

kernel scramble
grid 1024
block 256
buffer keys u32[262144] random 0 4294967295
variable spread u32[256] random 0 4294967295
arg u32[64] random 0 4294967295
arg ptr keys
arg s32 32
