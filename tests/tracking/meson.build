programs += ['doublets', 'fit', 'cuts', 'faults', 'properties', 'spans', 'scale', 'reference']
helpers += files('toy.c')
