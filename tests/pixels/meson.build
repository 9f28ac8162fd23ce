programs += ['pixel_clusters', 'pixel_input', 'raw', 'pixel_reference']
helpers += files('raw_folder.c', '../tracking/toy.c')

if cc.has_argument('-fsanitize=fuzzer-no-link')
  executable('fuzz', 'fuzz.c', helpers, dependencies: support, link_args: '-fsanitize=fuzzer',
    build_by_default: false)
endif
