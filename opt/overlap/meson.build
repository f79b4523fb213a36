core_sources += files(
  'evaluation.c',
  'expansion.c',
  'extents.c',
  'overlap.c',
  'polynomial.c',
  'zones.c',
)
