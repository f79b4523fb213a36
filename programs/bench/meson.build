ptxopt_bench_sources = files(
  'child.c',
  'clock.c',
  'cuda.c',
  'device.c',
  'main.c',
  'options.c',
  'outputs.c',
  'plan.c',
  'statistics.c',
  'summary.c',
  'supervisor.c',
  'table.c',
  'timing.c',
  'worker.c',
  'workspace.c',
) + source_loading
executor_driver_sources = files('executor_driver.c')
