# A plain build needs neither library; ./dev installs them. Without them this test fails, not skips.
pcre2 = dependency('libpcre2-8', required: false)
if not criterion.found() or not pcre2.found()
  test('install-criterion-and-pcre2-and-reconfigure', find_program('false'))
  subdir_done()
endif

cases = executable(
  'cases',
  'case.c',
  'cases.c',
  'patterns.c',
  'program.c',
  c_args: ['-D_GNU_SOURCE', '-DBUILT_PTXOPT="@0@"'.format(ptxopt.full_path())],
  include_directories: root_include,
  dependencies: [criterion, pcre2],
)
test('cases', cases, depends: ptxopt, workdir: meson.project_source_root() / 'tests', timeout: 600)
