programs += ['table']
