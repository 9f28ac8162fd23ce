project('recoflow', 'c', version: '0.1.0', meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'])

cc = meson.get_compiler('c')
fs = import('fs')
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
has_avx2 = get_option('avx2') and host_machine.cpu_family() == 'x86_64'

# Multiply-add fusion is off for both compilers: it is what would make their results differ.
add_project_arguments('-D_GNU_SOURCE', '-DRECOFLOW_VERSION="@0@"'.format(meson.project_version()),
  '-I' + meson.project_source_root() / 'include', '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-Wdouble-promotion', '-Wshadow',
  nvcc.found() ? ['-DHAVE_CUDA'] : [], has_avx2 ? ['-DHAVE_AVX2'] : [], language: 'c')

libraries = [dependency('threads'), cc.find_library('m')]
foreach name : ['sqlite3', 'yaml-0.1', 'minizip', 'zlib', 'libdeflate', 'libxxhash', 'popt']
  libraries += dependency(name, static: get_option('static'), include_type: 'system')
endforeach

sources = []      # host code
kernels = []      # compiled for every target
cpu_kernels = []  # compiled as plain C and with AVX2
cuda_sources = [] # compiled by nvcc
subdir('engine')
subdir('kernels')
subdir('modules')

variants = []
if has_avx2 and (kernels + cpu_kernels).length() > 0
  variants += static_library('avx2', kernels, cpu_kernels,
    c_args: ['-DAVX2_VARIANT', '-mavx2', '-mbmi', '-mbmi2', '-mpopcnt'])
endif

# Meson's own CUDA support misses header changes and cannot link the runtime statically.
if nvcc.found()
  toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  nvcc_arguments = ['-x', 'cu', '-std=c++20', '-O3', '--fmad=false', '-lineinfo', '-DHAVE_CUDA',
    '-I', meson.project_source_root(), '-I', meson.project_source_root() / 'include', '-Xcompiler=-fPIC,-Wall,-ffp-contract=off']
  foreach arch : get_option('gpu_archs')
    nvcc_arguments += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endforeach
  nvcc_arguments += '-gencode=arch=compute_@0@,code=compute_@0@'.format(get_option('gpu_archs')[-1])
  if get_option('werror')
    nvcc_arguments += ['-Werror=all-warnings', '-Xcompiler=-Werror']
  endif
  foreach source : kernels + cuda_sources
    stem = 'cuda_@0@'.format(source).underscorify()
    sources += custom_target(input: source, output: stem + '.o', depfile: stem + '.d',
      command: [nvcc, nvcc_arguments, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
  libraries += [cc.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib']),
    cc.find_library('stdc++', static: get_option('static')), cc.find_library('dl'), cc.find_library('rt')]
endif

core = declare_dependency(include_directories: '.', dependencies: libraries,
  link_with: static_library('recoflow', sources, kernels, cpu_kernels, link_whole: variants,
    dependencies: libraries))
# The C++ runtime that CUB brings refers to two functions newer than glibc 2.34. They serve only to
# catch exceptions and for std::random_device, and nothing here does either.
# They are wrapped, since a definition would replace them in the driver and in NVIDIA's tools too.
static_link_args = ['-static-libgcc', '-Wl,--wrap=_dl_find_object,--wrap=arc4random',
  '-Wl,--defsym=__wrap__dl_find_object=abort,--defsym=__wrap_arc4random=abort']
recoflow = executable('recoflow', 'engine/cli/main.c', dependencies: core, install: true,
  link_args: get_option('static') ? static_link_args : [])

# The program finds its pipelines and queries through this link until it is installed.
run_command('ln', '-sfn', meson.project_source_root(), meson.project_build_root() / 'recoflow-data',
  check: true)

# Where shipped_path() looks, whatever the prefix is.
shipped = get_option('bindir') / '..' / 'share' / 'recoflow'
install_subdir('configs', install_dir: shipped)
install_subdir('results/queries', install_dir: shipped / 'results')
install_subdir('results/report', install_dir: shipped / 'results')
custom_target(output: 'pipeline.schema.json', command: [recoflow, 'modules', '--format', 'json-schema'],
  capture: true, install: true, install_dir: shipped)
install_subdir('examples', install_dir: shipped, exclude_directories: 'python/__pycache__')
install_subdir('docs', install_dir: get_option('datadir') / 'doc' / 'recoflow', strip_directory: true)
install_data('packaging/completion.bash', rename: 'recoflow',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
