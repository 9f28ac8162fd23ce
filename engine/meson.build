foreach folder : ['base', 'config', 'graph', 'backend', 'source', 'run', 'store', 'sink', 'tools', 'cli']
  subdir(folder)
endforeach
