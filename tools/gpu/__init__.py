"""What `./dev gpu` prepares for ptxopt-bench."""
