ptxopt_sources = files('main.c')
