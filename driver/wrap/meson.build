wrap_support_dep = declare_dependency(
  dependencies: cli_support_dep,
  link_with: static_library(
    'wrap-support',
    'figures.c',
    'inspect.c',
    'job.c',
    'launch.c',
    'locate.c',
    'plan.c',
    'process.c',
    'ptxas_command.c',
    'rewrite.c',
    'settings.c',
    'stand_in.c',
    'words.c',
    dependencies: cli_support_dep,
  ),
)

ptxopt_cc_main = files('cc_main.c')
ptxopt_ptxas_main = files('ptxas_main.c')
