package_directory = ''
if get_option('wheel')
  python = import('python').find_installation(pure: false)
  package_directory = python.get_install_dir() / 'ptxopt'
  install_subdir('ptxopt', install_dir: python.get_install_dir(), install_tag: 'python-runtime')
endif

# Symbolic, so that another libptxopt in the process cannot stand in for half of this one.
shared_library(
  'ptxopt-python',
  'bridge.c',
  link_whole: core,
  link_args: '-Wl,-Bsymbolic',
  dependencies: cli_support_dep,
  gnu_symbol_visibility: 'hidden',
  install: get_option('wheel'),
  install_dir: package_directory,
)
