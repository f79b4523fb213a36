completion_writer = executable(
  'write-completion',
  files('main.c') + ptxopt_usage + ptxopt_cc_usage + ptxopt_check_usage + ptxopt_ptxas_usage,
  dependencies: wrap_support_dep,
  build_by_default: false,
)
