// Where a source node's tables come from. Files, its simulator and the host's memory each answer
// the same few questions, and nothing above this folder asks which it has.
#pragma once

#include "engine/graph/graph.h"

typedef struct {
  int64_t number;
  const char *input;
  const void *const *parts; // by source: what its provider knows it by; NULL if it lacks the event
  EventKey key;
} Event;

typedef struct {
  int64_t count;
  Event *items;
} EventList;

typedef struct Provider Provider;

typedef struct {
  int n_parts;
  const void *const *parts;
  const RfFileTable *table;
  int column;
  RfValueType type; // the column's own, or int64_t for one of the table's `identifiers`
} ColumnOfParts;

typedef struct {
  // False if the events lack the table. All events have the same tables and columns.
  bool (*columns)(const Provider *provider, const RfFileTable *table, RfColumnSet *columns);

  // Any thread may call these five. The first gives the others their `part`, which lasts as long as
  // the pool; NULL stands for an event without rows. The table is one that the events have.
  const void *(*fetch)(const Provider *provider, RfPool *pool, const Event *event);
  int32_t (*rows)(const Provider *provider, const void *part, const RfFileTable *table);
  // A column of these parts, one after the other. Fails, naming the place, on a value that is not
  // finite or does not fit the type.
  void (*read)(const Provider *provider, ColumnOfParts wanted, void *values);
  // Where the part's rows are kept. It is NULL if they are made on demand.
  struct FileRows (*stored)(const Provider *provider, const void *part, const RfFileTable *table);
  // Where a row is, for a message. Without a part it is where the table is, or NULL.
  const char *(*place)(const Provider *provider, RfPool *pool, const void *part,
                       const RfFileTable *table, int32_t row);

  // A table without events; false if an optional one is missing.
  bool (*static_table)(const Provider *provider, const RfFileTable *table, RfTable *found);
  const char *(*static_place)(const Provider *provider, const RfFileTable *table, int64_t row);
} ProviderKind;

// Of one source node. Each kind keeps what it needs after this.
struct Provider {
  const ProviderKind *kind;
  const Node *source;
  struct Feed *feed;
};
