version 1

# The flags are set beforehand. A GPU starts blocks in no promised order, so a real wait might not end.
kernel chained_sum
grid 8192
block 32
buffer ready_in s32[8192] 1
buffer carry_in f32[8192] random -1 1
buffer ready_out s32[8192] 0
buffer carry_out f32[8192] 0
buffer part f32[8192] random -1 1
arg ptr ready_in
arg ptr carry_in
arg ptr ready_out
arg ptr carry_out
arg ptr part
