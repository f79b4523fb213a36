version 1

kernel scale_grad
grid 4096
block 256
buffer dst f32[4194304] 0
buffer x f32[4194304] random -1 1
buffer grad f32[4194304] random -1 1
arg ptr dst
arg ptr x
arg ptr grad
