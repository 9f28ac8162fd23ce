programs += ['doublets', 'fit', 'cuts', 'faults', 'properties', 'scale', 'reference']
helpers += files('toy.c')
