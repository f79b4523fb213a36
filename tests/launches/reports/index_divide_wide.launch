version 1

# struct Walk { u64 total, size[3]; long long step[3]; }; it reverses the axes of 100 by 150 by 200.
kernel gather3
grid 1024
block 256
buffer in f32[3000000] random -1 1
buffer out f32[3000000] random -1 1
arg ptr in
arg ptr out
arg u64[4] 3000000 100 150 200 s64[3] 4 400 60000
