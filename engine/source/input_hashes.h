// Fingerprints the input files on threads of their own, while the run starts and goes on.
#pragma once

#include "engine/source/feed.h"

typedef struct InputHashes InputHashes;

// Starts on the files that the feeds have opened since the `earlier` call, which may be NULL.
InputHashes *start_hashing(RfPool *pool, const Feeds *feeds, InputHashes *earlier);
// The hash of one of the feeds' files; without `wait`, NULL while it is not known.
const Hash *input_hash(InputHashes *hashes, int file, bool wait);
