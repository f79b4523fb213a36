core_sources += files(
  'banks.c',
  'cost.c',
  'eligibility.c',
  'flights.c',
  'pass.c',
  'phases.c',
  'pipeline.c',
  'turn.c',
)
subdir('analysis')
subdir('fast_path')
subdir('needs')
subdir('overlap')
subdir('passes')
