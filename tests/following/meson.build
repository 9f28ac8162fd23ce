programs += ['filter', 'passes', 'field', 'acts']
helpers += files('toy.c', '../validation/checks.c')
