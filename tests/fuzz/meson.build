# Only ./dev libfuzzer's build links the targets. Others compile them, so that they do not rot.
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  foreach name : ['parser', 'pipeline']
    executable('fuzz-' + name, name + '.c', 'target.c', dependencies: ptxopt_static_dep, link_args: '-fsanitize=fuzzer')
  endforeach
else
  static_library('fuzz-targets', 'parser.c', 'pipeline.c', 'target.c', dependencies: ptxopt_static_dep)
endif
