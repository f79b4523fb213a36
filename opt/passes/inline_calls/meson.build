core_sources += files('inline_calls.c', 'removal.c', 'sites.c', 'splice.c')
