sources += files('define.c', 'expression.c', 'parser.c', 'select.c', 'table.c')
