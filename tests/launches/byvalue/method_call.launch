version 1

kernel blend
grid 2048
block 256
buffer custom f32[6291456] random -1 1
buffer values f32[524288] random -1 1
arg f32[12] random -1 1
arg ptr custom
arg ptr values
