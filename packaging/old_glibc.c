// The C++ runtime that CUB brings refers to two functions newer than glibc 2.34. They serve only to
// catch exceptions and for std::random_device, and nothing here does either. The linker wraps them,
// since a definition would replace them in the driver and in NVIDIA's tools too.
#include <stdlib.h>

#define HIDDEN __attribute__((visibility("hidden")))

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
HIDDEN void __wrap__dl_find_object(void) { abort(); }
HIDDEN void __wrap_arc4random(void) { abort(); }
// NOLINTEND(bugprone-reserved-identifier)
