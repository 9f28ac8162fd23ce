// The fingerprint of a file's bytes.
#pragma once

#include <stdbool.h>

#include "engine/base/hash.h"

// Any thread may call it. Gives up, returning false, once *stop (which may be NULL) is set.
bool hash_file(const char *path, int threads, const _Atomic bool *stop, Hash *hash);
