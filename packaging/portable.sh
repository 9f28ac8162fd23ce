# shellcheck shell=bash
# What the tarball and the wheel share. It sets `options` for Meson, and puts CUDA 12.9 on the PATH,
# which micromamba fetches: CUDA 13 would need driver 580 and drop the V100.

export glibc=2.34
readonly linked_packages=(libsqlite3-dev libyaml-dev zlib1g-dev libdeflate-dev libxxhash-dev
  libpopt-dev libjs-chart.js)

copy_licences() {
  local file=$1 folder=$2 package
  mkdir -p "$folder"
  for package in "${linked_packages[@]}"; do
    cp "/usr/share/doc/$package/copyright" "$folder/${package%-dev}.txt"
  done
  if grep -q cudaGetDeviceCount "$file"; then
    echo "librecoflow contains the CUDA runtime, copyright NVIDIA Corporation, which is" \
      "distributed under NVIDIA's licence agreement for the CUDA Toolkit." >"$folder/cuda.txt"
  fi
}

options=(-Dstatic=true -Dlibdir=lib -Dtests=disabled)
if command -v micromamba >/dev/null; then
  [[ -x build-cuda/bin/nvcc ]] ||
    micromamba create --yes --quiet --prefix "$PWD/build-cuda" --channel conda-forge \
      cuda-version=12.9 cuda-nvcc-impl cuda-cudart-static cuda-cccl cuda-nvtx-dev >&2
  PATH=$PWD/build-cuda/bin:$PATH
  options+=('-Dgpu_archs=70,75,80,90')
else
  echo "$0: without micromamba, the build gets the CUDA of this machine, if it has any" >&2
fi
