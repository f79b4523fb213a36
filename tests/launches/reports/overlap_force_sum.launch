version 1

# struct Cell { const Body *bodies; const float *charge; const int *nearby; Body *field; int count; };
kernel pull
grid 4096
block 64
buffer bodies f32[1048576] random -1 1
buffer charge f32[262144] random -1 1
buffer nearby s32[16384] random 0 4095
buffer field f32[1048576] 0
arg ptr bodies ptr charge ptr nearby ptr field s32 4
