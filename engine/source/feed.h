// A run's inputs, opened once for its graph and for any variant of it with other cuts.
#pragma once

#include "engine/base/record.h"
#include "engine/base/system.h"
#include "engine/config/options.h"
#include "engine/source/files/dataset.h"
#include "engine/source/files/memory_table.h"
#include "engine/source/source.h"

// What a host program gives in place of files, or to read them with.
typedef struct {
  Readers readers;
  GivenTables geometry;           // and conditions
  GivenTables inputs;             // a data set, or the first of those that it pushes
  bool pushes;                    // its events; all batches have the first one's columns
  const MemoryBatch *first_batch; // if they have a row for each event
} HostInput;

typedef struct {
  RfFileTable table;
  const char *stem;           // its name among the inputs
  const StaticTable *content; // NULL if it is missing
} OpenedTable;

typedef struct Feeds Feeds;

// The inputs of one source.
typedef struct Feed {
  Feeds *all;
  const char *source; // the node's name
  int position;       // among the sources
  const SourceKeys *keys;
  RfNames inputs;
  const char *geometry;
  int n_opened;
  OpenedTable *opened;

  RfNames event_tables;
  TableRequest *requests; // by event table, as is the next
  struct PushedShape *pushed;
  Dataset *dataset;
} Feed;

struct Feeds {
  RfPool *pool;
  int64_t seed;
  int threads; // for decoding and hashing
  Provider *(*provide)(RfPool *pool, const Node *source, Feed *feed);
  HostInput host;
  int count;
  Feed *items;
  EventList events; // matched by number between the sources; none if they are pushed
  int n_files;
  InputFile *files; // those that are opened, with absolute paths
  Listing listing;  // all of them
};

// Adds to the run's record of its inputs.
static inline void feeds_add_file(Feeds *feeds, InputFile file) {
  for (int i = 0; i < feeds->n_files; i++)
    if (rf_same_text(feeds->files[i].path, file.path)) return;
  *APPEND(feeds->pool, feeds->files, feeds->n_files) = file;
}

static inline void feeds_list_file(Feeds *feeds, const char *path) {
  *APPEND(feeds->pool, feeds->listing.files, feeds->listing.count) =
      (ListedFile){path, file_size(path), NULL};
}
