core_sources += files('checkpoint.c', 'conditions.c', 'describe.c', 'distinct.c', 'fallback.c', 'memory.c', 'pairs.c', 'prospect.c', 'specialize.c', 'trial.c')
