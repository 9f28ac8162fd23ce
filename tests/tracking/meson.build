programs += ['doublets', 'fit', 'cuts', 'faults', 'scale', 'reference']
helpers += files('toy.c')
