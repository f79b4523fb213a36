wrap_support_dep = declare_dependency(
  dependencies: cli_support_dep,
  link_with: static_library(
    'wrap-support',
    'arguments.c',
    'assembly.c',
    'caches.c',
    'compile.c',
    'demands.c',
    'figures.c',
    'guard.c',
    'inspect.c',
    'job.c',
    'launch.c',
    'locate.c',
    'marks.c',
    'native.c',
    'outputs.c',
    'plan.c',
    'process.c',
    'products.c',
    'ptxas_command.c',
    'redirect.c',
    'rewrite.c',
    'settings.c',
    'stand_in.c',
    'words.c',
    dependencies: cli_support_dep,
  ),
)

ptxopt_cc_main = files('cc_main.c')
ptxopt_ptxas_main = files('ptxas_main.c')
