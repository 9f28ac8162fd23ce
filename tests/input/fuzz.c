// A libFuzzer target for the CSV, npz, npy and YAML readers. Only clang builds it, on request:
//   CC=clang meson setup build-fuzz -Dcuda=disabled -Db_sanitize=address,undefined \
//     -Db_lundef=false -Dc_args=-fsanitize=fuzzer-no-link
//   ninja -C build-fuzz tests/input/fuzz && build-fuzz/tests/input/fuzz -close_fd_mask=2 CORPUS
// Start CORPUS with small files that have the columns event, x and module.
#include <sys/mman.h>
#include <unistd.h>

#include "engine/config/value.h"
#include "engine/source/files/npy.h"
#include "tests/input/sample.h"

static void read_as_yaml(void *content) { parse_yaml(test_pool, content, "fuzz", true); }

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  NpyArray array;
  npy_parse((const char *)bytes, size, &array);

  test_pool = rf_pool_new(NULL);
  char *content = memcpy(NEW(test_pool, char, size + 1), bytes, size);
  RfFailure failure;
  if (!rf_attempt(read_as_yaml, content, &failure)) assert_int_equal(failure.status, RF_USAGE);

  const int file = memfd_create("table", 0);
  assert_true(write(file, bytes, size) == (ssize_t)size);
  const char *result = describe(rf_text(test_pool, "/proc/self/fd/%d", file));
  // Whatever is wrong with a file is the input's fault, never a failure of the run.
  if (strncmp(result, "failed: ", strlen("failed: ")) == 0) fail_msg("%s", result);
  close(file);
  rf_pool_free(test_pool);
  return 0;
}
