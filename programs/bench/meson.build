ptxopt_bench_sources = files('cuda.c', 'main.c', 'options.c') + source_loading
executor_driver_sources = files('executor_driver.c')
