scanner_command = [re2c, '-W', '-Werror', '--bit-vectors', '--no-generation-date', '@INPUT@', '-o', '@OUTPUT@']
scanner_patterns = files('patterns.re')

core_sources += files('literals.c')
core_sources += custom_target(input: 'lexer.re', output: 'lexer.c', command: scanner_command, depend_files: scanner_patterns)
