project('isolation', 'c', meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=release'])

sources = ['module.c']  # host code
kernels = ['kernels.c'] # compiled for every target

# The rest is the same for any plug-in. The flags are recoflow's own, so all targets give the same bits.
cc = meson.get_compiler('c')
fs = import('fs')
recoflow = dependency('recoflow')
libraries = [recoflow, cc.find_library('m')]
add_project_arguments(recoflow.get_variable('plugin_cflags').split(), language: 'c')
avx2_flags = recoflow.get_variable('plugin_avx2_flags', default_value: '').split()
nvcc_flags = recoflow.get_variable('plugin_nvcc_flags', default_value: '').split()
targets = []

variants = []
if avx2_flags.length() > 0
  targets += '-DHAVE_AVX2'
  variants += static_library('avx2', kernels, c_args: avx2_flags, dependencies: recoflow,
    gnu_symbol_visibility: 'hidden')
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda').require(
  nvcc_flags.length() > 0, error_message: 'recoflow was built without CUDA'))
if nvcc.found()
  targets += '-DHAVE_CUDA'
  foreach kernel : kernels
    stem = 'cuda_' + kernel.underscorify()
    sources += custom_target(input: kernel, output: stem + '.o', depfile: stem + '.d',
      command: [nvcc, nvcc_flags, '-I', recoflow.get_variable('includedir'),
        '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'])
  endforeach
  toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
  libraries += [cc.find_library('cudart_static', dirs: [toolkit / 'lib64', toolkit / 'lib']),
    cc.find_library('stdc++'), cc.find_library('dl'), cc.find_library('rt'), dependency('threads')]
endif

shared_library(meson.project_name(), sources, kernels, name_prefix: '', c_args: targets,
  link_whole: variants, dependencies: libraries, gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--exclude-libs,ALL')
