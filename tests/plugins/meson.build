programs += ['template', 'mistakes', 'interface']
helpers += files('building.c', '../tracking/toy.c')
