version 1

kernel level_gaps
grid 4096
block 256
buffer out s64[1048576] 0
arg ptr out
arg s64[20] ramp 0 1000 s32[20] random 1 900
