ptxopt_check_usage = files('options.c')
source_loading = files('sources.c')
ptxopt_check_sources = files('dump.c', 'main.c', 'report.c') + source_loading + ptxopt_check_usage
