# meson-python takes a wheel to be for one Python alone if anything goes to platlib. So the package
# is pure, and the library is installed as any other, which puts it in .ptxopt.mesonpy.libs.
if get_option('wheel')
  python = import('python').find_installation()
  listing = 'import glob; print(*glob.glob("**/__pycache__", root_dir="ptxopt", recursive=True))'
  caches = run_command(python, '-c', listing, check: true).stdout().split()
  install_subdir('ptxopt', install_dir: python.get_install_dir(), exclude_directories: caches)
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
)
