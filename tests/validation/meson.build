programs += ['maths', 'random']
