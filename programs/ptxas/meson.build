ptxopt_ptxas_usage = files('options.c')
ptxopt_ptxas_sources = files('main.c') + ptxopt_ptxas_usage
