# Everything that ./quickstart and ./quickstart test need, for machines where you are not root:
#
#   micromamba create -n recoflow -f packaging/environment.yml      (or mamba, or conda env create)
#   micromamba activate recoflow
#
# docs/farms.md says how to add the CUDA compiler.
name: recoflow
channels: [conda-forge]
dependencies:
  - c-compiler
  - cxx-compiler
  - meson
  - ninja
  - pkg-config
  - sqlite
  - yaml
  - zlib
  - libdeflate
  - xxhash
  - popt
  - cmocka
  - minizip
  - python
