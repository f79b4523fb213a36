version 1

# struct Grid { double *p; long row, plane, field; int lo[3], hi[3], fields; }; 23 to read, one to write.
# Each thread writes two neighbouring cells, so a block has one.
kernel k
grid 512 512
block 1
buffer in0 f64[524288] random -1 1
buffer in1 f64[524288] random -1 1
buffer in2 f64[524288] random -1 1
buffer in3 f64[524288] random -1 1
buffer in4 f64[524288] random -1 1
buffer in5 f64[524288] random -1 1
buffer in6 f64[524288] random -1 1
buffer in7 f64[524288] random -1 1
buffer in8 f64[524288] random -1 1
buffer in9 f64[524288] random -1 1
buffer in10 f64[524288] random -1 1
buffer in11 f64[524288] random -1 1
buffer in12 f64[524288] random -1 1
buffer in13 f64[524288] random -1 1
buffer in14 f64[524288] random -1 1
buffer in15 f64[524288] random -1 1
buffer in16 f64[524288] random -1 1
buffer in17 f64[524288] random -1 1
buffer in18 f64[524288] random -1 1
buffer in19 f64[524288] random -1 1
buffer in20 f64[524288] random -1 1
buffer in21 f64[524288] random -1 1
buffer in22 f64[524288] random -1 1
buffer out f64[524288] 0
arg ptr in0 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in1 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in2 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in3 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in4 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in5 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in6 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in7 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in8 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in9 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in10 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in11 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in12 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in13 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in14 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in15 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in16 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in17 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in18 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in19 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in20 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in21 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr in22 s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0 ptr out s64[3] 2 1024 524288 s32[8] 0 0 0 1 511 511 1 0
arg s32 0
