programs += ['completion', 'python', 'slurm']
