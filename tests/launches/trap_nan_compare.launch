version 1
kernel classify_samples
grid 16384
block 256
buffer x f32[4194304] nan -inf -1 -0 0 1e-40 1
buffer limit f32[4194304] nan inf -1 0 1
buffer clamped f32[4194304] 0
buffer flags s32[4194304] 0
arg ptr x
arg ptr limit
arg ptr clamped
arg ptr flags
arg s32 4194204
