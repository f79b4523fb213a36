version 1

kernel add_round_key
grid 4096
block 256
buffer state u32[4194304] random 0 0xffffffff
arg ptr state
arg s32 1048500
arg u32[44] random 0 0xffffffff
