"""ptxopt-report: what ptxopt would gain on a program, counted after ptxas."""
