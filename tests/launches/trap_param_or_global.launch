version 1
kernel score_rows
grid 2048
block 256
buffer custom f32[12582912] random -1 1
buffer has_custom s32[524288] random 0 1
buffer x f32[5767168] random -1 1
buffer out f32[524288] 0
arg f32[24] random -1 1
arg ptr custom
arg ptr has_custom
arg ptr x
arg ptr out
arg s32 11
