version 1

kernel unpack_records
grid 4096
block 256
buffer narrow u32[1048576] random 0 0xffffffff
buffer wide u64[1048576] random 0 0xffffffffffffffff
buffer out u64[1048576] 0
arg ptr narrow
arg ptr wide
arg ptr out
