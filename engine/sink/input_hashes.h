// Fingerprints the input files on a thread of its own, while the events are computed.
#pragma once

#include "engine/source/feed.h"

typedef struct InputHashes InputHashes;

InputHashes *start_hashing(RfPool *pool, const Feeds *feeds);
// The hash of one of the feeds' files; without `wait`, NULL while it is not known.
const Hash *input_hash(InputHashes *hashes, int file, bool wait);
