#include "engine/base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "engine/base/allowance.h"
#include "recoflow/module.h"

Hash hash_of(const void *bytes, size_t size) {
#ifdef HAVE_AVX2
  if (has_avx2()) return hash_with_avx2(bytes, size);
#endif
  const XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return (Hash){hash.low64, hash.high64};
}

Hash hash_more(Hash before, const void *bytes, size_t size) {
  const Hash both[] = {before, hash_of(bytes, size)};
  return hash_of(both, sizeof both);
}

void hash_to_text(Hash hash, char digits[HASH_TEXT_SIZE]) {
  snprintf(digits, HASH_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}

const char *hash_text(RfPool *pool, Hash hash) {
  char *digits = NEW(pool, char, HASH_TEXT_SIZE);
  hash_to_text(hash, digits);
  return digits;
}

uint64_t rf_hash(const void *bytes, size_t size) { return XXH3_64bits(bytes, size); }
