trials_sources = files(
  # What differs between the modules
  'align.c',
  'changes.c',
  'diff.c',
  'entry_test.c',
  'flow.c',
  'loop_tests.c',
  'renaming.c',
  'versions.c',
  # Which trials to run
  'confirm.c',
  'goals.c',
  'launch_file.c',
  'mutation.c',
  'pursuit.c',
  'recipes.c',
  'search.c',
  'steering.c',
  # Trials at the edges of the second module's conditions
  'boundaries.c',
  'corners.c',
  'fitting.c',
  'formulas.c',
  'origins.c',
  'placements.c',
  'space.c',
  'survey.c',
  # From trials to a verdict
  'check.c',
  'compare.c',
  'entries.c',
  'judge.c',
)
