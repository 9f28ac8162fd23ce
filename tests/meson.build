support = declare_dependency(dependencies: [core, cmocka],
  link_with: static_library('support', 'support/support.c', 'support/import.c',
    include_directories: '..', dependencies: [libraries, cmocka]))

test_environment = {
  'RECOFLOW': recoflow.full_path(),
  'RECOFLOW_SOURCE': meson.project_source_root(),
}
run_test = find_program('support/run-test')

# Each folder lists its test programs in `programs`: NAME is built from test_NAME.c.
foreach folder : ['engine', 'input', 'store', 'tracking', 'calo', 'pf', 'validation', 'deployment']
  programs = []
  helpers = []
  subdir(folder)
  foreach name : programs
    program = executable(folder + '_' + name, folder / 'test_' + name + '.c', helpers,
      dependencies: support)
    test(name, run_test, args: program, suite: folder, depends: recoflow, env: test_environment,
      protocol: 'tap', timeout: 600)
  endforeach
endforeach
