version 1
kernel scramble_keys
grid 16384
block 256
buffer keys u32[4194304] random 0 0xffffffff
arg u32[64] random 0 0xffffffff
arg ptr keys
arg s32 4194204
arg s32 18
