core_sources += files(
  'infer_spaces.c',
  'twins.c',
)
