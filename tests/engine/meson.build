programs += ['yaml', 'graph', 'scheduler', 'backend', 'search', 'tuned_trigger', 'trigger', 'manual', 'gpu', 'allocations', 'surroundings',
  'doubtful_input', 'gates', 'menus', 'include']

# The linker sends this program's allocations through the test, which fails each in turn.
link_arguments += {'allocations': '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign'}
