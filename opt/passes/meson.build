# The table names every pass, so adding one needs no line here.
fs = import('fs')
foreach line : fs.read('table.def').split('\n')
  if line.startswith('PASS(')
    name = line.strip().substring(5, -1)
    if fs.is_dir(name)
      subdir(name)
    else
      core_sources += files(name + '.c')
    endif
  endif
endforeach
