# A plain build needs no Criterion; ./dev installs it. Without it the unit tests fail, not skip.
criterion = dependency('criterion', required: false)
if not criterion.found()
  test('install-criterion-and-reconfigure', find_program('false'))
  subdir_done()
endif

suites = files(
  'brute_force.c',
  'comparisons.c',
  'constants.c',
  'editing.c',
  'errors.c',
  'graphs.c',
  'interval.c',
  'names.c',
  'opcodes.c',
  'options.c',
  'promises.c',
  'scalars.c',
  'ssa.c',
  'support.c',
  'versions.c',
)
test('unit', executable('unit', suites, dependencies: [ptxopt_static_dep, criterion]), timeout: 300)

allocation = executable(
  'allocation',
  'allocation.c',
  c_args: '-D_GNU_SOURCE',
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free',
  dependencies: [ptxopt_static_dep, criterion],
)
test('allocation', allocation, workdir: meson.project_source_root() / 'tests/cases', timeout: 300)
