support = declare_dependency(dependencies: [core, cmocka, minizip],
  link_with: static_library('support', 'support/support.c', 'support/import.c',
    include_directories: '..', dependencies: [libraries, cmocka]))

sanitizers = get_option('b_sanitize')
test_environment = {
  'RECOFLOW': recoflow.full_path(),
  'RECOFLOW_SOURCE': meson.project_source_root(),
  'RECOFLOW_BUILD': meson.project_build_root(),
  'RECOFLOW_PREFIX': get_option('prefix'),
  'RECOFLOW_LIBDIR': get_option('libdir'),
  'RECOFLOW_FLAGS': ' '.join(get_option('c_args') + (sanitizers == 'none' ? [] : ['-fsanitize=' + sanitizers])),
  # Meson would have glibc fill every allocation, even untouched arenas, at ten times the cost.
  'MALLOC_PERTURB_': '0',
}
run_test = find_program('support/run-test')

# Some tests run pipelines in their own process.
run_command('ln', '-sfn', meson.project_source_root(), meson.current_build_dir() / 'recoflow-data',
  check: true)

# Each folder lists its test programs in `programs`: NAME is built from test_NAME.c.
foreach folder : ['engine', 'input', 'store', 'tracking', 'following', 'pixels', 'calo', 'pf', 'jets',
  'validation', 'tables', 'released', 'library', 'plugins', 'deployment']
  programs = []
  helpers = []
  link_arguments = {}
  subdir(folder)
  foreach name : programs
    program = executable(folder + '_' + name, folder / 'test_' + name + '.c', helpers,
      dependencies: support, link_args: link_arguments.get(name, []))
    test(name, run_test, args: program, suite: folder, depends: [recoflow, library, schema],
      env: test_environment, protocol: 'tap', timeout: 600)
  endforeach
endforeach

# The interpreter is not built with the sanitizers.
if sanitizers == 'none'
  test('python', find_program('python/run'), args: '--verbose', suite: 'python',
    depends: [recoflow, library, program_library], env: test_environment,
    timeout: 900, priority: 1)
endif
