// A libFuzzer target for raw.bin and the files of conditions. Its input is a list of edits to them.
// Build it as tests/input/fuzz.c says, and run it with $RECOFLOW set to a program:
//   ninja -C build-fuzz tests/pixels/fuzz && build-fuzz/tests/pixels/fuzz -max_len=256
#include "tests/pixels/raw_folder.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static RawFolder folder;
  if (!test_pool) {
    enter_scratch(NULL);
    folder = write_raw_folder(2);
  }
  run_damaged(&folder, bytes, size);
  return 0;
}
