sources += files('define.c', 'expression.c', 'nearby.c', 'observables.c', 'pairing.c', 'pairs.c',
  'parser.c', 'select.c', 'surface.c', 'table.c')
