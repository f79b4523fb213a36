ptxopt_usage = files('options.c')
ptxopt_sources = files('main.c') + ptxopt_usage
