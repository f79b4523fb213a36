core_sources += files(
  'bundles.c',
  'copy_loops.c',
  'lanes.c',
  'pieces.c',
  'widen_accesses.c',
)
