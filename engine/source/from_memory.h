// The provider of batches that the host pushes. Their tables are read where they lie, under the
// same rules of names, scales, filters and types as files.
#pragma once

#include "engine/source/feed.h"

// Notes the tables and columns of the first batch.
void open_pushed(Feed *feed, const MemoryBatch *first);
Provider *provide_memory(RfPool *pool, const Node *source, Feed *feed);

// A batch's events, for as long as the pool and the batch last. Fails if it is unlike the first.
EventList pushed_events(RfPool *pool, const Feeds *feeds, const MemoryBatch *batch);
void survey_pushed(RfPool *pool, const Feed *feed, const MemoryBatch *first, Survey *survey);
