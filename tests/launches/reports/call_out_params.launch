version 1

kernel bracket
grid 4096
block 256
buffer mid f64[2097152] random 1 2
buffer low f64[2097152] 0
buffer high f64[2097152] 0
arg ptr mid
arg ptr low
arg ptr high
arg f64 0.25
