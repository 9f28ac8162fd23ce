// XXH3 from its header: with AVX2 it is several times as fast as the distributions' builds.
#include "engine/base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

Hash hash_with_avx2(const void *bytes, size_t size) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return (Hash){hash.low64, hash.high64};
}
