version 1

kernel calibrate
grid 4096
block 256
variable calibration f32[96] random -1 1
buffer samples f32[1048576] random -1 1
arg f32[48] random -1 1
arg ptr samples
