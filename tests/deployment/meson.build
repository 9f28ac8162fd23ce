programs += ['completion', 'installed', 'slurm']
