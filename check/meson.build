subdir('exec')
subdir('trials')

# The executor changes the rounding mode, and must not fuse float arithmetic.
check_dep = declare_dependency(
  dependencies: [core_dep, meson.get_compiler('c').find_library('m')],
  link_with: static_library(
    'check',
    exec_sources + trials_sources,
    c_args: ['-frounding-math', '-ffp-contract=off'],
    dependencies: core_dep,
  ),
)
