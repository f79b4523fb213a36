core_sources += files(
  'constants.c',
  'declarations.c',
  'directives.c',
  'errors.c',
  'foreign.c',
  'functions.c',
  'parser.c',
  'scopes.c',
  'state.c',
  'statements.c',
)
core_sources += custom_target(
  input: 'grammar.y',
  output: 'grammar.c',
  command: [bison, '-Wall', '-Werror', '-o', '@OUTPUT@', '@INPUT@'],
)
core_sources += custom_target(input: 'shortcut.re', output: 'shortcut.c', command: scanner_command, depend_files: scanner_patterns)
