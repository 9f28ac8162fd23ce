programs += ['completion', 'installed', 'python', 'slurm']
