core_sources += files('library.c', 'messages.c', 'options.c')
