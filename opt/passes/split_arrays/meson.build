core_sources += files('cells.c', 'split_arrays.c')
