executable('describe-opcodes', 'describe.c', dependencies: core_dep)
