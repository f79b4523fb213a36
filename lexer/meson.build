core_sources += files('literals.c')
core_sources += custom_target(
  input: 'lexer.re',
  output: 'lexer.c',
  command: [find_program('re2c'), '-W', '-Werror', '--bit-vectors', '--no-generation-date', '@INPUT@', '-o', '@OUTPUT@'],
)
