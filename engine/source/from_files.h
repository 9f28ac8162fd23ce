// The provider of a data set's files.
#pragma once

#include "engine/source/feed.h"

// Opens and indexes the feed's inputs. An event's part is then its DatasetEvent.
void open_dataset(Feed *feed, DatasetRequest request);
Provider *provide_files(RfPool *pool, const Node *source, Feed *feed);
