executable('edit-everywhere', 'edit_everywhere.c', dependencies: core_dep)
