programs += ['released']
