version 1

# struct Cell { char kind; short id; double weight; bool on; }; the launch reads the first of twelve.
kernel weigh_cells
grid 4096
block 256
buffer out f64[1048576] 0
arg s8 2 s16 300 f64 0.25 u8 1 u64[33] 0 s8 9
arg ptr out
