core_sources += files('alignment.c', 'bounds.c', 'entry.c', 'idioms.c', 'needs.c', 'reach.c', 'roles.c')
