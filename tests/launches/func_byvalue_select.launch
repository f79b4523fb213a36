version 1
kernel pair_energy
grid 4096
block 256
buffer bodies f64[14680064] random 0 2
buffer out f64[1048576] 0
arg ptr bodies
arg ptr out
arg s32 1048500
