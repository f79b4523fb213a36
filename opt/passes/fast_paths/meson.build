core_sources += files('conditions.c', 'describe.c', 'fallback.c', 'fast_paths.c', 'specialize.c')
