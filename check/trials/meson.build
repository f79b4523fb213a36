trials_sources = files(
  # What differs between the modules
  'align.c',
  'changes.c',
  'diff.c',
  'flow.c',
  'renaming.c',
  # Which trials to run
  'confirm.c',
  'goals.c',
  'launch_file.c',
  'mutation.c',
  'pursuit.c',
  'recipes.c',
  'search.c',
  'steering.c',
  # From trials to a verdict
  'check.c',
  'compare.c',
  'entries.c',
  'judge.c',
)
