ptxopt_cc_usage = files('options.c')
ptxopt_cc_sources = files('compile.c', 'launch.c', 'main.c', 'native.c', 'plan.c', 'products.c', 'redirect.c') + ptxopt_cc_usage
