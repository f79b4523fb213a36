core_sources += files('alignment.c', 'bounds.c', 'countdowns.c', 'entry.c', 'idioms.c', 'needs.c', 'reach.c', 'roles.c')
