core_sources += files(
  'cost.c',
  'eligibility.c',
  'pass.c',
  'phases.c',
  'pipeline.c',
)
subdir('analysis')
subdir('passes')
