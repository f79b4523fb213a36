ptxopt_check_sources = files('main.c', 'report.c', 'sources.c')
