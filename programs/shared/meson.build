# What the programs share: files, messages, options and C++ names.
cli_support_dep = declare_dependency(
  compile_args: '-D_GNU_SOURCE',
  dependencies: ptxopt_static_dep,
  link_with: static_library(
    'cli-support',
    'command_line.c',
    'demangle.c',
    'flags.c',
    'input.c',
    'json.c',
    'output.c',
    'printer.c',
    'remarks.c',
    'usage.c',
    c_args: '-D_GNU_SOURCE',
    include_directories: root_include,
    dependencies: [ptxopt_static_dep, dependency('dl')],
  ),
  include_directories: root_include,
)
