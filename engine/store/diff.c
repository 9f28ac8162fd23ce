#include "engine/store/diff.h"

#include "engine/store/counts.h"
#include "engine/store/objects.h"

static const char *rows_in(RfPool *pool, StoredRun run, const char *schema, const char *table) {
  if (rf_same_text(table, "counts") && run_integer(run.db, run.run, "storage = 'columns'"))
    return rf_text(pool, "(" UNPACKED_COUNTS ")", schema, schema);
  return rf_text(pool, "%s.%s", schema, table);
}

// Views of both runs' rows, in which `side` is 'a' or 'b'. The second database is attached.
static void join_runs(RfPool *pool, const StoredRun runs[2]) {
  static const char *const tables[] = {"runs",    "nodes",       "cuts",          "inputs",
                                       "events",  "counts",      "cutflow",       "metrics",
                                       "timings", "node_hashes", "output_columns"};
  sqlite3 *db = runs[0].db;
  const char *path =
      is_in_memory(runs[1].path) ? runs[1].path : sqlite3_db_filename(runs[1].db, "main");
  const bool is_attached = !is_in_memory(path) || !rf_same_text(path, runs[0].path);
  db_execute(db, "PRAGMA query_only = OFF");
  if (is_attached) db_execute(db, "ATTACH %Q AS other", path);
  for (int i = 0; i < COUNT_OF(tables); i++)
    db_execute(db,
               "CREATE TEMP VIEW a_%s AS SELECT 'a' AS side, * FROM %s WHERE run = %lld;"
               "CREATE TEMP VIEW b_%s AS SELECT 'b' AS side, * FROM %s WHERE run = %lld;"
               "CREATE TEMP VIEW both_%s AS SELECT * FROM a_%s UNION ALL SELECT * FROM b_%s",
               tables[i], rows_in(pool, runs[0], "main", tables[i]), runs[0].run, tables[i],
               rows_in(pool, runs[1], is_attached ? "other" : "main", tables[i]), runs[1].run,
               tables[i], tables[i], tables[i]);
  db_execute(db, "CREATE TEMP VIEW positions AS"
                 " SELECT node, max(position) AS position FROM both_nodes GROUP BY node;"

                 "CREATE TEMP TABLE differences(node, event, rank, evidence)");
}

// A copy, since either file may lack the table. A merged or resumed run may have several builds.
static void join_code(RfPool *pool, const StoredRun runs[2]) {
  db_execute(runs[0].db, "CREATE TEMP TABLE both_code(side, name, build)");
  for (int i = 0; i < 2; i++)
    db_pour(
        db_prepare(pool, runs[i].db,
                   "SELECT '%c', name, group_concat(version || ' ' || substr(hash, 1, 12), ', ')"
                   " FROM code WHERE run = %lld GROUP BY name",
                   'a' + i, runs[i].run),
        db_prepare(pool, runs[0].db, "INSERT INTO both_code VALUES(?, ?, ?)"));
}

#define PER_SIDE(aggregate) \
  aggregate " FILTER (WHERE side = 'a') AS a, " aggregate " FILTER (WHERE side = 'b') AS b"
#define CHANGE \
  "iif(a <> 0 AND b IS NOT NULL, printf('%+.2f%%', 100.0 * (b - a) / abs(a)), '') AS change"

// clang-format off
static const struct {
  const char *name, *sql;
} sections[] = {
  {"inputs",
   "SELECT side AS only_in, path, rows, substr(hash, 1, 12) AS hash FROM both_inputs"
   " GROUP BY coalesce(hash, path) HAVING count(DISTINCT side) = 1 ORDER BY side, path"},
  {"code",
   "SELECT name, " PER_SIDE("max(build)") " FROM both_code"
   " WHERE (SELECT count(DISTINCT side) FROM both_code) = 2 GROUP BY name HAVING a IS NOT b"},
  {"graph",
   "SELECT node, " PER_SIDE("max(module || '(' || coalesce(inputs, '') || ')')")
   " FROM both_nodes GROUP BY node HAVING a IS NOT b ORDER BY max(position)"},
  {"cuts",
   "SELECT node, name, iif(count(*) > 3, count(*) || ' keys', group_concat(key, ' ')) AS key, a, b, unit"
   " FROM (SELECT node, name, key, unit, " PER_SIDE("max(value)") " FROM both_cuts"
   "  WHERE node IN (SELECT node FROM a_nodes JOIN b_nodes USING(node))"
   "  GROUP BY node, name, key HAVING a IS NOT b) JOIN positions USING(node)"
   " GROUP BY node, name, a, b ORDER BY position, name, min(key)"},
  {"columns",
   "SELECT side AS only_in, table_name AS \"table\", node,"
   " iif(count(*) > 6, count(*) || ' columns', group_concat(name, ' ')) AS columns"
   " FROM (SELECT * FROM both_output_columns GROUP BY table_name, node, name HAVING count(*) = 1)"
   " WHERE NOT EXISTS(SELECT * FROM both_runs WHERE storage = 'none') GROUP BY side, table_name, node"},
  {"counts",
   "SELECT node, name, a, b, " CHANGE " FROM (SELECT node, name, " PER_SIDE("sum(value)")
   " FROM both_counts GROUP BY node, name HAVING a IS NOT b) JOIN positions USING(node)"
   " ORDER BY position, name <> 'rows', name"},
  {"rejected",
   "SELECT node, cut, a, b, " CHANGE " FROM (SELECT node, step, cut, " PER_SIDE("sum(tested - passed)")
   " FROM both_cutflow GROUP BY node, cut HAVING a <> b) JOIN positions USING(node)"
   " ORDER BY position, step"},
  {"metrics",
   "SELECT node, name, a, b, " CHANGE ", unit FROM (SELECT node, name, unit, position, "
   PER_SIDE("max(value)") " FROM both_metrics GROUP BY node, name HAVING a IS NOT b)"
   " ORDER BY position"},
  {"times",
   "SELECT node, round(a, 4) AS a, round(b, 4) AS b, " CHANGE " FROM (SELECT node, "
   PER_SIDE("sum(duration_ms / events)") " FROM both_timings JOIN both_runs USING(side) GROUP BY node)"
   " LEFT JOIN positions USING(node) ORDER BY position NULLS LAST, node"},
};
// clang-format on

static void add_runs(RfPool *pool, RfResult *result, const StoredRun runs[2]) {
  sqlite3_stmt *rows = db_prepare(
      pool, runs[0].db,
      "SELECT side, iif(side = 'a', %Q, %Q) || ':' || run AS run, pipeline, label, status,"
      " backend, events, round(events / wall_s, 1) AS events_per_s FROM both_runs",
      runs[0].path, runs[1].path);
  result_copy(result, "runs", rows);
}

// Of the evidence that a node differs, a stored row says most and a hash least.
enum { RANK_ROW, RANK_COUNT, RANK_HASH };

static void add_objects(RfPool *pool, RfResult *result, const StoredRun runs[2]) {
  sqlite3 *db = runs[0].db;
  sqlite3_stmt *events =
      db_prepare(pool, db,
                 "SELECT event FROM a_events a JOIN b_events b USING(event)"
                 " WHERE a.status = 'done' AND b.status = 'done' ORDER BY event");
  const RfCursor *objects = result_table(result, "objects", "table node a b lost gained changed");
  int n_tables;
  const TableDifference *tables = compare_objects(pool, runs, events, &n_tables);
  for (const TableDifference *table = tables; table < tables + n_tables; table++) {
    const char *node = table->nodes[0];
    if (table->first_difference)
      db_execute(db, "INSERT INTO differences VALUES(%Q, %lld, %d, 'in ' || %Q || ', ' || %Q)",
                 node, table->first_event, RANK_ROW, table->table, table->first_difference);
    if (!rf_same_text(node, table->nodes[1]))
      node = rf_text(pool, "%s / %s", node, table->nodes[1]);
    if (!table->lists_members)
      ADD_ROW(objects, SQL_TEXT(table->table), SQL_TEXT(node), SQL_INT(table->rows[0]),
              SQL_INT(table->rows[1]), SQL_INT(table->lost), SQL_INT(table->gained),
              SQL_INT(table->changed));
  }
}

static const char *first_difference(RfPool *pool, sqlite3 *db) {
  db_execute(db,
             "INSERT INTO differences SELECT node, min(event), %d,"
             " name || ' is ' || a.value || ' against ' || b.value"
             " FROM a_counts a JOIN b_counts b USING(event, node, name)"
             " WHERE a.value <> b.value GROUP BY node;"
             "INSERT INTO differences SELECT node, min(event), %d, 'its output has another hash'"
             " FROM a_node_hashes a JOIN b_node_hashes b USING(event, node)"
             " WHERE a.hash <> b.hash GROUP BY node",
             RANK_COUNT, RANK_HASH);
  return db_text(
      pool, db,
      "SELECT 'node ' || node || ', event ' || event || ': ' || evidence FROM differences"
      " JOIN a_nodes USING(node) ORDER BY position, event, rank");
}

// Adds the number of events that the query lists and the first, if there are any.
static int64_t add_events(const RfCursor *table, sqlite3 *db, const char *which,
                          const char *query) {
  const int64_t count = db_integer(db, "SELECT count(*) FROM (%s)", query);
  const int64_t first = count ? db_integer(db, "SELECT min(event) FROM (%s)", query) : 0;
  if (count) ADD_ROW(table, SQL_TEXT(which), SQL_INT(count), SQL_INT(first));
  return count;
}

static void add_verdict(RfPool *pool, RfResult *result, sqlite3 *db) {
  const RfCursor *events = result_table(result, "events", "which count first_event");
  const int64_t n_alone =
      add_events(events, db, "only in a",
                 "SELECT event FROM a_events EXCEPT SELECT event FROM b_events") +
      add_events(events, db, "only in b",
                 "SELECT event FROM b_events EXCEPT SELECT event FROM a_events") +
      add_events(events, db, "that failed in only one run",
                 "SELECT event FROM a_events a JOIN b_events b USING(event)"
                 " WHERE a.status <> b.status");
  const int64_t n_differing = add_events(
      events, db, "whose outputs differ",
      "SELECT event FROM a_events a JOIN b_events b USING(event) WHERE a.hash <> b.hash");
  const bool unknown =
      db_integer(db, "SELECT NOT EXISTS(SELECT * FROM both_events) AND sum(events) FROM both_runs");
  const bool equal = !unknown && !n_alone && !n_differing;
  const char *first = n_differing ? first_difference(pool, db) : NULL;
  const bool lacks_hashes =
      n_differing && !db_integer(db, "SELECT 1 FROM a_node_hashes JOIN b_node_hashes USING(event)");
  ADD_FACTS(result, "verdict", {"equal", unknown ? SQL_NULL : SQL_INT(equal)},
            {"first_difference", SQL_TEXT(first)}, {"lacks_node_hashes", SQL_INT(lacks_hashes)});
  if (!equal) result->status = RF_FAILED;
}

void diff_runs(RfPool *pool, RfResult *result, const char *a, const char *b) {
  const StoredRun runs[] = {open_run(pool, a), open_run(pool, b)};
  sqlite3 *db = runs[0].db;
  join_runs(pool, runs);
  join_code(pool, runs);
  add_runs(pool, result, runs);
  for (int i = 0; i < COUNT_OF(sections); i++)
    result_copy(result, sections[i].name, db_prepare(pool, db, "%s", sections[i].sql));
  add_objects(pool, result, runs);
  add_verdict(pool, result, db);
}
