// Holds batches back, and then gives them to another sink and lets it idle. So a database is never
// left in a transaction while the host does something else, yet few batches wait for the disk.
#pragma once

#include "engine/sink/sink.h"

// Its idle() passes on whatever it holds.
Sink *in_bursts(RfPool *pool, Sink *next);
