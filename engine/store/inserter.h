// Inserts rows several to a statement, which SQLite does about twice as fast.
#pragma once

#include <string.h>

#include "engine/store/sql.h"

typedef struct Inserter Inserter;

// `columns` is SQL: names separated by commas.
Inserter *inserter_new(RfPool *pool, sqlite3 *db, const char *table, const char *columns);

// Room for the next row's values. Their text must last until the flush.
SqlValue *inserter_row(Inserter *inserter);
#define INSERT(inserter, ...) \
  memcpy(inserter_row(inserter), (SqlValue[]){__VA_ARGS__}, sizeof((SqlValue[]){__VA_ARGS__}))

void inserter_flush(Inserter *inserter);
