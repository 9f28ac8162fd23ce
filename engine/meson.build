foreach folder : ['base', 'config', 'graph', 'backend', 'source', 'run', 'store', 'sink', 'tools', 'api',
  'cli']
  subdir(folder)
endforeach
