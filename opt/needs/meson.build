core_sources += files('bounds.c', 'entry.c', 'idioms.c', 'needs.c', 'reach.c', 'roles.c')
