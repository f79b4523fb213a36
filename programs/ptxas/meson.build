ptxopt_ptxas_sources = files('main.c')
