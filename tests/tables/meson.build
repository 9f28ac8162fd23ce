programs += ['table', 'functions', 'parser', 'expressions', 'combining', 'observables']
helpers += files('examples.c', 'parsing.c')

if cc.has_argument('-fsanitize=fuzzer-no-link')
  executable('fuzz', 'fuzz.c', helpers, dependencies: support, link_args: '-fsanitize=fuzzer',
    build_by_default: false)
endif
