programs += ['fastjet', 'definition', 'inputs']
