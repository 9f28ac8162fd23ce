# Debian's archive of popt cannot go into a shared library.
program_library = shared_module('recoflow-program', link_whole: command_line,
  dependencies: [client, dependency('popt', static: false)],
  build_by_default: get_option('python'),
  install: get_option('python'), install_dir: folders['lib'], install_rpath: '$ORIGIN')
if get_option('python')
  install_subdir('recoflow', install_dir: package, strip_directory: true,
    exclude_directories: ['__pycache__', '_formats/__pycache__'])
endif
