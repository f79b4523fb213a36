# An archive ignores visibility, so its internal names could clash with those of a user's program.
# They are made local, which is possible once the objects have been linked into one.
merge_flags = ['-r', '-nostdlib'] + cc.get_supported_link_arguments('-flinker-output=nolto-rel')
merged = custom_target(
  input: core,
  output: 'merged.o',
  command: [cc.cmd_array(), merge_flags, '-Wl,--whole-archive', '@INPUT@', '-o', '@OUTPUT@'],
)
sealed_object = custom_target(
  input: merged,
  output: 'ptxopt.o',
  command: [find_program('objcopy'), '--localize-hidden', '@INPUT@', '@OUTPUT@'],
)

import('pkgconfig').generate(
  libptxopt,
  name: 'ptxopt',
  description: 'A PTX-to-PTX optimizer',
)

# Plain templates, because meson's cmake module would need CMake to be installed.
cmake_directory = get_option('libdir') / 'cmake' / 'ptxopt'
package = {
  'VERSION': meson.project_version(),
  'CMAKE_DIRECTORY': get_option('prefix') / cmake_directory,
  'BIN_DIRECTORY': get_option('prefix') / get_option('bindir'),
  'LIB_DIRECTORY': get_option('prefix') / get_option('libdir'),
  'INCLUDE_DIRECTORY': get_option('prefix') / get_option('includedir'),
}
foreach name : ['ptxopt-config.cmake', 'ptxopt-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: package,
    install_dir: cmake_directory,
  )
endforeach

programs = ['ptxopt', 'ptxopt-cc', 'ptxopt-check', 'ptxopt-ptxas']
foreach program : programs
  install_man('man' / program + '.1')
endforeach

if not meson.can_run_host_binaries()
  message('The bash completion is left out: a cross build needs an exe_wrapper to write it')
  subdir_done()
endif

# bash-completion loads a command's file by the command's name.
foreach program : programs
  custom_target(
    'completion-of-' + program,
    input: 'completion.bash',
    output: program,
    command: completion_writer,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('datadir') / 'bash-completion' / 'completions',
  )
endforeach
