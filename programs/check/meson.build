source_loading = files('sources.c')
ptxopt_check_sources = files('dump.c', 'main.c', 'report.c') + source_loading
