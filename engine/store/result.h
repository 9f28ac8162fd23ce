// What a command found: named tables, and perhaps a document. A table is an SQLite statement, most
// often on a copy in memory, so that a result holds neither a device nor a lock.
#pragma once

#include "engine/store/sql.h"

struct RfCursor {
  RfResult *result;
  const char *name;
  sqlite3_stmt *rows;
  sqlite3_stmt *insert; // NULL unless the table is in memory
  bool ended;
};

struct RfResult {
  RfPool *pool;
  const RfContext *context; // whose log hears what happens as rows are read; may be NULL
  sqlite3 *memory;
  int n_tables;
  RfCursor **tables;
  const char *text; // NULL if there is no document
  RfStatus status;
  const char *message; // the closing one, or ""
};

RfResult *result_new(RfPool *pool);

// An empty table with these columns, which spaces separate.
RfCursor *result_table(RfResult *result, const char *name, const char *columns);
#define ADD_ROW(table, ...) DB_RUN((table)->insert, __VA_ARGS__)

typedef struct {
  const char *name;
  SqlValue value;
} Fact;

// A table of one row.
void result_facts(RfResult *result, const char *name, int count, const Fact *facts);
#define ADD_FACTS(result, name, ...) \
  result_facts(result, name, COUNT_OF(((Fact[]){__VA_ARGS__})), (Fact[]){__VA_ARGS__})

// A copy of a statement's rows.
void result_copy(RfResult *result, const char *name, sqlite3_stmt *rows);
// A statement that is stepped only as it is read. It must live as long as the result's pool.
RfCursor *result_stream(RfResult *result, const char *name, sqlite3_stmt *rows);

// Sets the status, and the message that goes with it.
void result_conclude(RfResult *result, RfStatus status, const char *format, ...) PRINTF_LIKE(3);
// Ends a library call with the result's status and message, unless that is RF_OK.
void result_return(const RfResult *result);
