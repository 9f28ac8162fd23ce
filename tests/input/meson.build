programs += ['conversion', 'csv', 'dataset', 'decoding', 'keys', 'npz']
helpers += files('sample.c')

if cc.has_argument('-fsanitize=fuzzer-no-link')
  executable('fuzz', 'fuzz.c', helpers, dependencies: support, link_args: '-fsanitize=fuzzer',
    build_by_default: false)
endif
