// The provider of data sets, whose tables are files or lie in the host's memory.
#pragma once

#include "engine/source/feed.h"

// Opens and indexes the feed's inputs. An event's part is then its DatasetEvent.
Dataset *open_dataset(RfPool *pool, const Feed *feed, DatasetRequest request);
// Adds the feed's data set to the run's record of its inputs.
void list_dataset(const Feed *feed);
Provider *provide_files(RfPool *pool, const Node *source, Feed *feed);
void survey_dataset(RfPool *pool, const Feed *feed, Survey *survey);
