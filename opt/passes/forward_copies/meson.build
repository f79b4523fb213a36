core_sources += files(
  'arguments.c',
  'byte_loops.c',
  'contents.c',
  'forward_copies.c',
  'loads.c',
  'offsets.c',
  'plans.c',
  'states.c',
  'stored_bytes.c',
  'views.c',
)
