core_sources += files(
  'listing.c',
  'module.c',
  'statement.c',
)
