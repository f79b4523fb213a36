core_sources += files(
  'dce.c',
  'edit.c',
  'instructions.c',
  'pass.c',
  'pipeline.c',
  'selection.c',
)
