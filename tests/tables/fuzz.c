// A libFuzzer target for the parser of expressions and the interpreter. It is built as
// tests/input/fuzz.c is, and needs no corpus: build-fuzz/tests/tables/fuzz -max_len=5000
#include "tests/tables/parsing.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  RfPool *pool = rf_pool_new(NULL);
  const char *text = memcpy(NEW(pool, char, size + 1), bytes, size);
  check_parsing(text, false);
  check_parsing(text, true);
  rf_pool_free(pool);
  return 0;
}
