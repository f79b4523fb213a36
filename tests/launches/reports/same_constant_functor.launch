version 1

# struct Smooth { const float *in; float *out; int n; };  The kernel is written for one block.
kernel from_constant
block 1024
buffer in f32[4097] random -1 1
buffer out f32[4096] 0
variable launch_slot ptr in ptr out s32 1024 u8[4076] 0
