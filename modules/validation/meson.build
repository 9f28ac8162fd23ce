sources += files('losses.c', 'proposal.c', 'validation.c')
cli_sources += files('propose.c')
