version 1

kernel locate
grid 4096
block 256
buffer xy f32[2097152] random -1 1
buffer cell s32[1048576] 0
arg ptr xy
arg ptr cell
arg f32[17] ramp -1 0.125 f32[17] ramp -1 0.125
arg s32 1048500
