project(
  'ptxopt',
  'c',
  version: '0.2.0',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wvla', '-Wno-missing-field-initializers'),
  '-DPTXOPT_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)
root_include = include_directories('.')

re2c = find_program('re2c', required: false)
bison = find_program('bison', required: false)
if not re2c.found() or not bison.found()
  error(
    'building ptxopt needs re2c and bison. Install them with one of:\n',
    '   sudo apt-get install re2c bison\n',
    '   sudo dnf install re2c bison\n',
    '   conda install -c conda-forge re2c bison',
  )
endif

core_sources = []
subdir('ir')
subdir('lexer')
subdir('parser')
subdir('opt')
subdir('emit')
subdir('lib')

# The library with its internals in reach, for ptxopt-check and the unit tests.
core = static_library(
  'core',
  core_sources,
  include_directories: root_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
core_dep = declare_dependency(link_with: core, include_directories: root_include)

ptxopt_static_dep = declare_dependency(link_with: core, include_directories: [root_include, include_directories('include')])

subdir('check')
subdir('programs')

# A program is built in the folder that declares it, and these belong at the top.
ptxopt = executable('ptxopt', ptxopt_sources, dependencies: cli_support_dep, install: true)
executable('ptxopt-check', ptxopt_check_sources, dependencies: [check_dep, cli_support_dep], install: true)
executable('ptxopt-cc', ptxopt_cc_sources, dependencies: wrap_support_dep, install: true)
executable('ptxopt-ptxas', ptxopt_ptxas_sources, dependencies: wrap_support_dep, install: true)

subdir('python')
if get_option('wheel')
  subdir_done()
endif

libptxopt = shared_library('ptxopt', link_whole: core, version: meson.project_version(), install: true)
install_headers('include/ptxopt.h')

# The GPU benchmark's runner, and a stand-in for the CUDA driver that runs it on the executor.
executable('ptxopt-bench', ptxopt_bench_sources, dependencies: [check_dep, cli_support_dep])
shared_module('executor-driver', executor_driver_sources, name_prefix: '', dependencies: check_dep)

subdir('packaging')
static_library('ptxopt', sealed_object, install: true)

subdir('tests/editing')
subdir('tests/opcodes')
subdir('tests/unit')
subdir('tests/expectations')
subdir('tests/fuzz')
