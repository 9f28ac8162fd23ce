project('recoflow', 'c', version: '0.2.0', meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release', 'libdir=lib'])

cc = meson.get_compiler('c')
fs = import('fs')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if nvcc.found()
    # Meson would take the year of its copyright for its version.
  nvcc_version = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0]
  if nvcc_version.version_compare('<12.0')
    too_old = 'nvcc @0@ is too old for the CUDA back end, which needs 12.0'.format(nvcc_version)
    assert(not get_option('cuda').enabled(), too_old)
    warning(too_old + ': the build is for the CPU alone')
    nvcc = find_program('', required: false)
  endif
endif
has_avx2 = get_option('avx2') and host_machine.cpu_family() == 'x86_64'

# Plug-ins get these flags through recoflow.pc. Multiply-add fusion is off for both compilers: it is
# what would make their results differ. Without interposition, calls within a library can be inlined.
c_flags = ['-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-fno-semantic-interposition']
avx2_flags = has_avx2 ? ['-DAVX2_VARIANT', '-mavx2', '-mbmi', '-mbmi2', '-mpopcnt'] : []
gpu_archs = nvcc.found() ? get_option('gpu_archs') : []
nvcc_flags = []
if nvcc.found()
  nvcc_flags += ['-x', 'cu', '-std=c++20', '-O3', '--fmad=false', '-lineinfo', '-DHAVE_CUDA',
    '-Wno-deprecated-gpu-targets',
    '-Xcompiler=-fPIC,-Wall,-ffp-contract=off,-fno-semantic-interposition']
  foreach arch : gpu_archs
    nvcc_flags += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  nvcc_flags += '-gencode=arch=compute_@0@,code=compute_@0@'.format(gpu_archs[-1])
endif

add_project_arguments(c_flags, '-D_GNU_SOURCE', '-DRECOFLOW_VERSION="@0@"'.format(meson.project_version()),
  '-I' + meson.project_source_root() / 'include', '-Wdouble-promotion', '-Wshadow',
  nvcc.found() ? ['-DHAVE_CUDA'] : [], has_avx2 ? ['-DHAVE_AVX2'] : [], language: 'c')
add_project_link_arguments('-Wl,--build-id', language: 'c')

libraries = [dependency('threads'), cc.find_library('m'), cc.find_library('dl')]
foreach name, oldest : {'sqlite3': '3.34', 'yaml-0.1': '0.2', 'zlib': '1.2.11', 'libdeflate': '1.9',
    'libxxhash': '0.8'}
  libraries += dependency(name, version: '>=' + oldest, static: get_option('static'), include_type: 'system')
endforeach
popt = dependency('popt', version: '>=1.16', static: get_option('static'), include_type: 'system')

# The Python package has the whole installed tree inside it.
folders = {'bin': get_option('bindir'), 'lib': get_option('libdir'), 'include': get_option('includedir'),
  'share': get_option('datadir')}
if get_option('python')
  package = import('python').find_installation().get_install_dir(pure: false) / 'recoflow'
  foreach name : folders.keys()
    folders += {name: package / name}
  endforeach
endif

# The installed files find each other by relative paths, so the tree may be moved.
shipped = get_option('python') ? folders['share'] / 'recoflow' : folders['bin'] / '..' / 'share' / 'recoflow'
paths = {}
foreach name, ends : {
  'LIBRARY_TO_SHIPPED': [folders['lib'], shipped],
  'LIBRARY_TO_HEADERS': [folders['lib'], folders['include']],
  'LIBRARY_TO_PROGRAM': [folders['lib'], folders['bin']],
  'PROGRAM_TO_LIBRARY': [folders['bin'], folders['lib']],
}
  paths += {name: run_command('realpath', '--canonicalize-missing', '--no-symlinks', '--relative-to',
    get_option('prefix') / ends[0], get_option('prefix') / ends[1], check: true).stdout().strip()}
endforeach
configure_file(output: 'install_paths.h',
  configuration: {'LIBRARY_TO_SHIPPED': '"@0@"'.format(paths['LIBRARY_TO_SHIPPED'])})

sources = []      # the library's host code
cli_sources = []  # the program's own
kernels = []      # compiled for every target
cpu_kernels = []  # compiled as plain C and with AVX2
avx2_sources = [] # compiled with AVX2 only
cuda_sources = [] # compiled by nvcc
subdir('engine')
subdir('kernels')
subdir('modules')

variants = []
if has_avx2 and (kernels + cpu_kernels).length() > 0
  variants += static_library('avx2', kernels, cpu_kernels, avx2_sources, c_args: avx2_flags,
    dependencies: libraries)
endif

# Meson's own CUDA support misses header changes and cannot link the runtime statically.
if nvcc.found()
  toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  nvcc_arguments = [nvcc_flags, '-I', meson.project_source_root(), '-I', meson.project_source_root() / 'include']
  if get_option('werror')
    nvcc_arguments += ['-Werror=all-warnings', '-Xcompiler=-Werror']
  endif
  foreach source : kernels + cuda_sources
    stem = 'cuda_@0@'.format(source).underscorify()
    sources += custom_target(input: source, output: stem + '.o', depfile: stem + '.d',
      command: [nvcc, nvcc_arguments, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
  libraries += [cc.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib']),
    cc.find_library('stdc++', static: get_option('static')), cc.find_library('rt')]
endif

# Tests of the internals link this archive. The shared library is made of the same objects.
archive = static_library('recoflow', sources, kernels, cpu_kernels, link_whole: variants,
  dependencies: libraries)
old_glibc = []
if get_option('static')
  old_glibc = declare_dependency(sources: 'packaging/old_glibc.c',
    link_args: ['-static-libgcc', '-Wl,--wrap=_dl_find_object,--wrap=arc4random'])
endif
# A program that holds the archive offers plug-ins what the shared library would.
core = declare_dependency(include_directories: '.', link_whole: archive,
  dependencies: [libraries, old_glibc], link_args: '-Wl,--export-dynamic-symbol=rf_*')

exports = 'engine/exports.map'
library = shared_library('recoflow', link_whole: archive, dependencies: [libraries, old_glibc],
  link_args: ['-Wl,--version-script=' + meson.project_source_root() / exports, '-Wl,-Bsymbolic-functions'],
  link_depends: exports, soversion: '0', install: true, install_dir: folders['lib'])
client = declare_dependency(link_with: library)

command_line = static_library('command-line', cli_sources, gnu_symbol_visibility: 'hidden',
  dependencies: popt.partial_dependency(compile_args: true))
recoflow = executable('recoflow', 'engine/cli/main.c', link_with: command_line, dependencies: [client, popt],
  install: true, install_dir: folders['bin'], install_rpath: '$ORIGIN' / paths['PROGRAM_TO_LIBRARY'])
subdir('python')

install_subdir('include', install_dir: folders['include'], strip_directory: true)
# A wheel can hold no links, and so has no librecoflow.so.
configure_file(input: 'packaging/recoflow.pc.in', output: 'recoflow.pc',
  install_dir: folders['lib'] / 'pkgconfig',
  configuration: paths + {'VERSION': meson.project_version(), 'C_FLAGS': ' '.join(c_flags),
    'AVX2_FLAGS': ' '.join(avx2_flags), 'NVCC_FLAGS': ' '.join(nvcc_flags), 'GPU_ARCHS': ' '.join(gpu_archs),
    'LIBRARY': get_option('python') ? ':librecoflow.so.0' : 'recoflow'})

# The library finds its pipelines and queries through this link until it is installed.
run_command('ln', '-sfn', meson.project_source_root(), meson.project_build_root() / 'recoflow-data',
  check: true)

install_subdir('configs', install_dir: shipped)
install_subdir('results/queries', install_dir: shipped / 'results')
install_subdir('results/report', install_dir: shipped / 'results')
schema = custom_target(output: 'pipeline.schema.json',
  command: [recoflow, 'modules', '--format', 'json-schema'], capture: true,
  install: true, install_dir: shipped)
alias_target('product', recoflow, library, schema) # all but the tests
install_subdir('examples', install_dir: shipped, exclude_directories: 'python/__pycache__')
install_subdir('docs', install_dir: folders['share'] / 'doc' / 'recoflow', strip_directory: true)
install_data('packaging/completion.bash', rename: 'recoflow',
  install_dir: folders['share'] / 'bash-completion' / 'completions')

cmocka = dependency('cmocka', required: get_option('tests'))
# The tests check our zip code against another's.
minizip = dependency('minizip', required: get_option('tests'), include_type: 'system')
if cmocka.found() and minizip.found()
  subdir('tests')
endif
