sources += files('losses.c', 'proposal.c', 'propose.c', 'validation.c')
