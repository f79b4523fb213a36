core_sources += files(
  'budget.c',
  'events.c',
  'flags.c',
  'overwritten_stores.c',
  'promotion.c',
  'recompute.c',
  'redundant_loads.c',
  'regions.c',
  'reuse_loads.c',
)
