core_sources += files('library.c', 'messages.c', 'option_table.c', 'options.c', 'specializations.c')
