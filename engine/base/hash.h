// Fingerprints of inputs and outputs: XXH3, 128 bits.
#pragma once

#include <stdint.h>

#include "recoflow/pool.h"

typedef struct {
  uint64_t low, high;
} Hash;

enum { HASH_TEXT_SIZE = 33 };

Hash hash_of(const void *bytes, size_t size);
// The hash of `before` followed by the bytes. Start from (Hash){0}.
Hash hash_more(Hash before, const void *bytes, size_t size);
void hash_to_text(Hash hash, char digits[HASH_TEXT_SIZE]);
const char *hash_text(RfPool *pool, Hash hash);

Hash hash_with_avx2(const void *bytes, size_t size); // for hash_of(), if the processor has it
