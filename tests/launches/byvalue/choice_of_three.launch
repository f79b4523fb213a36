version 1

# struct Hit { float distance, normal[3]; int material; float uv[2]; }; a launch file cannot repeat a
# struct, so each material has the bits of a float.
kernel shade_hits
grid 2048
block 256
buffer hits f32[11010048] random 0 1
buffer out f32[524288] 0
arg ptr hits
arg ptr out
arg s32 524200
