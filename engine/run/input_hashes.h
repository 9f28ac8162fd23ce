// Fingerprints the input files on a thread of its own, while the events are computed.
#pragma once

#include "engine/run/feed.h"

typedef struct InputHashes InputHashes;

InputHashes *start_hashing(Pool *pool, const Feeds *feeds);
// The hash of one of the feeds' files; without `wait`, NULL while it is not known.
const Hash *input_hash(InputHashes *hashes, int file, bool wait);
