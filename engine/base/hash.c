#include "engine/base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "recoflow/module.h"

Hash hash_more(Hash before, const void *bytes, size_t size) {
  const XXH128_hash_t piece = XXH3_128bits(bytes, size);
  const uint64_t both[] = {before.low, before.high, piece.low64, piece.high64};
  const XXH128_hash_t joined = XXH3_128bits(both, sizeof both);
  return (Hash){joined.low64, joined.high64};
}

void hash_to_text(Hash hash, char digits[HASH_TEXT_SIZE]) {
  snprintf(digits, HASH_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}

uint64_t rf_hash(const void *bytes, size_t size) { return XXH3_64bits(bytes, size); }
