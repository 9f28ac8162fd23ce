#include "engine/store/schema.h"

#define METRIC_COLUMNS \
  "  value REAL, error REAL, unit TEXT,\n" \
  "  kind TEXT NOT NULL, -- ratio, mean or width\n" \
  "  numerator INTEGER NOT NULL, -- successes, or the sum of values times scale\n" \
  "  denominator INTEGER NOT NULL, -- trials, or the number of values\n" \
  "  sum_squares INTEGER NOT NULL, scale REAL NOT NULL,\n"

// SQLite keeps this text, comments included, and its shell shows it for `.schema`.
static const char *const tables[] = {
    "CREATE TABLE runs(\n"
    "  run INTEGER PRIMARY KEY, pipeline TEXT NOT NULL, label TEXT,\n"
    "  status TEXT NOT NULL, -- running, done, interrupted or failed\n"
    "  message TEXT, started TEXT NOT NULL, -- UTC\n"
    "  backend TEXT, device TEXT, host TEXT, version TEXT NOT NULL, storage TEXT NOT NULL,\n"
    "  shard INTEGER, n_shards INTEGER,\n"
    "  events INTEGER NOT NULL DEFAULT 0, failed_events INTEGER NOT NULL DEFAULT 0,\n"
    "  wall_s REAL NOT NULL DEFAULT 0, output_hash TEXT,\n"
    "  options TEXT, config TEXT -- YAML\n"
    ")",

    "CREATE TABLE inputs(\n"
    "  run INTEGER, path TEXT, hash TEXT, rows INTEGER,\n"
    "  PRIMARY KEY(run, path)) WITHOUT ROWID",

    "CREATE TABLE nodes(\n"
    "  run INTEGER, position INTEGER, -- upstream first\n"
    "  node TEXT NOT NULL, module TEXT NOT NULL, inputs TEXT, -- separated by spaces\n"
    "  PRIMARY KEY(run, position)) WITHOUT ROWID",

    "CREATE TABLE cuts(\n"
    "  run INTEGER, node TEXT, name TEXT, key TEXT, -- '' for a lone value\n"
    "  value, unit TEXT,\n"
    "  PRIMARY KEY(run, node, name, key)) WITHOUT ROWID",

    "CREATE TABLE events(\n"
    "  run INTEGER, event INTEGER, input TEXT,\n"
    "  status TEXT NOT NULL, -- done or failed\n"
    "  message TEXT, hash TEXT,\n"
    "  PRIMARY KEY(run, event)) WITHOUT ROWID",

    "CREATE TABLE counts(\n"
    "  run INTEGER, event INTEGER, node TEXT, name TEXT, value INTEGER NOT NULL,\n"
    "  PRIMARY KEY(run, event, node, name)) WITHOUT ROWID",

    "CREATE TABLE node_hashes(\n"
    "  run INTEGER, event INTEGER, node TEXT, hash TEXT NOT NULL,\n"
    "  PRIMARY KEY(run, event, node)) WITHOUT ROWID",

    "CREATE TABLE timings(\n"
    "  run INTEGER NOT NULL, shard INTEGER, batch INTEGER NOT NULL, node TEXT NOT NULL,\n"
    "  stream INTEGER NOT NULL, -- -1 is the writer\n"
    "  start_ms REAL, duration_ms REAL)",
    "CREATE INDEX timings_by_run ON timings(run)",

    "CREATE TABLE cutflow(\n"
    "  run INTEGER, node TEXT, key TEXT, step INTEGER, cut TEXT NOT NULL,\n"
    "  tested INTEGER NOT NULL, passed INTEGER NOT NULL,\n"
    "  PRIMARY KEY(run, node, key, step)) WITHOUT ROWID",

    "CREATE TABLE metrics(\n"
    "  run INTEGER, node TEXT, name TEXT,\n" METRIC_COLUMNS "  position INTEGER NOT NULL,\n"
    "  PRIMARY KEY(run, node, name)) WITHOUT ROWID",

    "CREATE TABLE metric_bins(\n"
    "  run INTEGER, node TEXT, name TEXT, axis TEXT, low REAL, high REAL,\n" METRIC_COLUMNS
    "  position INTEGER NOT NULL,\n"
    "  PRIMARY KEY(run, node, name, axis, low)) WITHOUT ROWID",

    "CREATE TABLE figures(\n"
    "  run INTEGER, name TEXT, value REAL, unit TEXT,\n"
    "  PRIMARY KEY(run, name)) WITHOUT ROWID",

    "CREATE TABLE outputs(\n"
    "  run INTEGER, table_name TEXT, node TEXT,\n"
    "  storage TEXT NOT NULL, -- rows, packed or columns\n"
    "  meaning TEXT,\n"
    "  PRIMARY KEY(run, table_name, node)) WITHOUT ROWID",

    "CREATE TABLE output_columns(\n"
    "  run INTEGER, table_name TEXT, node TEXT, position INTEGER, name TEXT NOT NULL,\n"
    "  type TEXT NOT NULL, -- numpy's name for it\n"
    "  role TEXT NOT NULL, -- row_number, key, value or nullable (NULL stands for -1)\n"
    "  unit TEXT, meaning TEXT,\n"
    "  PRIMARY KEY(run, table_name, node, position)) WITHOUT ROWID",

    "CREATE TABLE labels( -- names for the values of an output's integer column\n"
    "  run INTEGER, node TEXT, table_name TEXT, column_name TEXT, value INTEGER, label TEXT,\n"
    "  PRIMARY KEY(run, node, table_name, column_name, value)) WITHOUT ROWID",

    "CREATE TABLE packed_blocks(block INTEGER PRIMARY KEY, run INTEGER NOT NULL, data BLOB)",

    "CREATE TABLE packed_events(\n"
    "  table_name TEXT, run INTEGER, node TEXT, event INTEGER, rows INTEGER NOT NULL,\n"
    "  block INTEGER NOT NULL, start INTEGER NOT NULL, -- in bytes, from 0\n"
    "  PRIMARY KEY(table_name, run, node, event)) WITHOUT ROWID",

    "CREATE TABLE shards( -- the parts of a merged run\n"
    "  run INTEGER, shard INTEGER, path TEXT, host TEXT, backend TEXT, device TEXT,\n"
    "  status TEXT, started TEXT, events INTEGER, wall_s REAL,\n"
    "  PRIMARY KEY(run, shard)) WITHOUT ROWID",

    "CREATE TABLE scan_points(\n"
    "  run INTEGER, scan INTEGER NOT NULL, -- the run of the first point\n"
    "  point INTEGER NOT NULL, parameter TEXT, value,\n"
    "  PRIMARY KEY(run, parameter)) WITHOUT ROWID",

    "CREATE TABLE tune_points(\n"
    "  run INTEGER PRIMARY KEY, tune INTEGER NOT NULL, -- the run of the first point\n"
    "  point INTEGER NOT NULL, sample TEXT NOT NULL, -- train or test\n"
    "  pareto INTEGER NOT NULL DEFAULT 0, chosen INTEGER NOT NULL DEFAULT 0)",
};

// Those that a database of release 0.1.0 lacks.
static const struct {
  const char *name, *columns;
} later_tables[] = {
    {"code", "  run INTEGER, name TEXT, -- recoflow, or a plug-in\n"
             "  version TEXT, hash TEXT,\n"
             "  PRIMARY KEY(run, name, hash)"},
    {"warnings", "  run INTEGER, node TEXT, -- '' if it is not about one\n"
                 "  message TEXT,\n"
                 "  PRIMARY KEY(run, node, message)"},
    {"input_files", "  run INTEGER, position INTEGER, -- with those of other shards\n"
                    "  path TEXT NOT NULL, bytes INTEGER NOT NULL,\n"
                    "  PRIMARY KEY(run, position)"},
    {"event_keys",
     "  run INTEGER, event INTEGER, position INTEGER,\n"
     "  name TEXT NOT NULL, value INTEGER NOT NULL, -- one of the columns that identify it\n"
     "  PRIMARY KEY(run, event, position)"},
    {"metric_digits", "  run INTEGER, node TEXT, name TEXT, -- of a metric whose scale is 0\n"
                      "  power INTEGER, -- its sums are those of these two times 2^power\n"
                      "  numerator INTEGER NOT NULL, sum_squares INTEGER NOT NULL,\n"
                      "  PRIMARY KEY(run, node, name, power)"},
    {"column_files", "  table_name TEXT, run INTEGER, node TEXT, file INTEGER,\n"
                     "  path TEXT NOT NULL, -- within the folder DATABASE.columns\n"
                     "  bytes INTEGER, -- NULL until the file has its footer\n"
                     "  PRIMARY KEY(table_name, run, node, file)"},
    {"column_blocks",
     "  table_name TEXT, run INTEGER, node TEXT, block INTEGER, file INTEGER NOT NULL,\n"
     "  start INTEGER NOT NULL, bytes INTEGER NOT NULL, rows INTEGER NOT NULL,\n"
     "  hash INTEGER NOT NULL, -- XXH3 of those bytes\n"
     "  PRIMARY KEY(table_name, run, node, block)"},
    {"column_events", "  run INTEGER, event INTEGER, block INTEGER NOT NULL,\n"
                      "  counts BLOB, -- int64, little-endian\n"
                      "  PRIMARY KEY(run, event)"},
    {"column_counts", "  run INTEGER, node TEXT, name TEXT,\n"
                      "  position INTEGER NOT NULL, -- in column_events.counts\n"
                      "  total INTEGER,\n"
                      "  PRIMARY KEY(run, node, name)"},
};

void add_later_tables(sqlite3 *db, const char *schema) {
  for (int i = 0; i < COUNT_OF(later_tables); i++)
    if (!db_integer(db, "SELECT 1 FROM sqlite_schema WHERE name = %Q", later_tables[i].name))
      db_execute(db, "CREATE TABLE %s.%s(\n%s) WITHOUT ROWID", schema, later_tables[i].name,
                 later_tables[i].columns);
}

void create_schema(sqlite3 *db) {
  for (int i = 0; i < COUNT_OF(tables); i++) db_execute(db, "%s", tables[i]);
  add_later_tables(db, "main");
  // ANALYZE is the only way to create sqlite_stat1, the planner's table.
  db_execute(db, "ANALYZE sqlite_schema; PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, FORMAT_VERSION);
}

RfNames schema_names(RfPool *pool) {
  sqlite3 *db = db_in_memory(pool);
  create_schema(db);
  return db_names(pool, db, "SELECT name FROM sqlite_master");
}

// The figures are typical numbers of rows: in all, and per run, node, event and further key.
void describe_output_key(RfPool *pool, sqlite3 *db, const char *table, int n_keys) {
  const char *rows = "1000000 500000 500000 1000";
  for (int key = 1; key <= n_keys; key++) rows = rf_text(pool, "%s %d", rows, key < n_keys ? 4 : 1);
  db_execute(db, "INSERT INTO sqlite_stat1 VALUES(%Q, %Q, %Q)", table, table, rows);
}
