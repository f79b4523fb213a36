core_sources += files('conditions.c', 'describe.c', 'fallback.c', 'prospect.c', 'specialize.c', 'trial.c')
