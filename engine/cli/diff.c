// `recoflow diff`: what changed between two runs, and where their outputs part.
#include "engine/cli/command.h"
#include "engine/store/objects.h"
#include "engine/store/print.h"

// Views of both runs' rows, in which `side` is 'a' or 'b'. The second database is attached.
static void join_runs(const StoredRun runs[2]) {
  static const char *const tables[] = {"runs",    "nodes",       "cuts",          "inputs",
                                       "events",  "counts",      "cutflow",       "metrics",
                                       "timings", "node_hashes", "output_columns"};
  sqlite3 *db = runs[0].db;
  db_execute(db, "PRAGMA query_only = OFF; ATTACH %Q AS other",
             sqlite3_db_filename(runs[1].db, "main"));
  for (int i = 0; i < COUNT_OF(tables); i++)
    db_execute(db,
               "CREATE TEMP VIEW a_%s AS SELECT 'a' AS side, * FROM main.%s WHERE run = %lld;"
               "CREATE TEMP VIEW b_%s AS SELECT 'b' AS side, * FROM other.%s WHERE run = %lld;"
               "CREATE TEMP VIEW both_%s AS SELECT * FROM a_%s UNION ALL SELECT * FROM b_%s",
               tables[i], tables[i], runs[0].run, tables[i], tables[i], runs[1].run, tables[i],
               tables[i], tables[i]);
  db_execute(db, "CREATE TEMP VIEW positions AS"
                 " SELECT node, max(position) AS position FROM both_nodes GROUP BY node;"
                 "CREATE TEMP TABLE objects(\"table\", node, a, b, lost, gained, changed);"
                 "CREATE TEMP TABLE differences(node, event, rank, evidence)");
}

#define PER_SIDE(aggregate) \
  aggregate " FILTER (WHERE side = 'a') AS a, " aggregate " FILTER (WHERE side = 'b') AS b"
#define CHANGE \
  "iif(a <> 0 AND b IS NOT NULL, printf('%+.2f%%', 100.0 * (b - a) / abs(a)), '') AS change"

// clang-format off
static const struct {
  const char *title, *sql;
} sections[] = {
  {"Inputs",
   "SELECT side AS only_in, path, rows, substr(hash, 1, 12) AS hash FROM both_inputs"
   " GROUP BY coalesce(hash, path) HAVING count(DISTINCT side) = 1 ORDER BY side, path"},
  {"Graph",
   "SELECT node, " PER_SIDE("max(module || '(' || coalesce(inputs, '') || ')')")
   " FROM both_nodes GROUP BY node HAVING a IS NOT b ORDER BY max(position)"},
  {"Cuts",
   "SELECT node, name, iif(count(*) > 3, count(*) || ' keys', group_concat(key, ' ')) AS key, a, b, unit"
   " FROM (SELECT node, name, key, unit, " PER_SIDE("max(value)") " FROM both_cuts"
   "  WHERE node IN (SELECT node FROM a_nodes JOIN b_nodes USING(node))"
   "  GROUP BY node, name, key HAVING a IS NOT b) JOIN positions USING(node)"
   " GROUP BY node, name, a, b ORDER BY position, name, min(key)"},
  {"Stored columns",
   "SELECT side AS only_in, table_name AS \"table\", node,"
   " iif(count(*) > 6, count(*) || ' columns', group_concat(name, ' ')) AS columns"
   " FROM (SELECT * FROM both_output_columns GROUP BY table_name, node, name HAVING count(*) = 1)"
   " WHERE NOT EXISTS(SELECT * FROM both_runs WHERE storage = 'none') GROUP BY side, table_name, node"},
  {"Counts",
   "SELECT node, name, a, b, " CHANGE " FROM (SELECT node, name, " PER_SIDE("sum(value)")
   " FROM both_counts GROUP BY node, name HAVING a IS NOT b) JOIN positions USING(node)"
   " ORDER BY position, name <> 'rows', name"},
  {"Candidates rejected by each cut",
   "SELECT node, cut, a, b, " CHANGE " FROM (SELECT node, step, cut, " PER_SIDE("sum(tested - passed)")
   " FROM both_cutflow GROUP BY node, cut HAVING a <> b) JOIN positions USING(node)"
   " ORDER BY position, step"},
  {"Metrics",
   "SELECT node, name, a, b, " CHANGE ", unit FROM (SELECT node, name, unit, position, "
   PER_SIDE("max(value)") " FROM both_metrics GROUP BY node, name HAVING a IS NOT b)"
   " ORDER BY position"},
  {"Time per event (ms)",
   "SELECT node, round(a, 4) AS a, round(b, 4) AS b, " CHANGE " FROM (SELECT node, "
   PER_SIDE("sum(duration_ms / events)") " FROM both_timings JOIN both_runs USING(side) GROUP BY node)"
   " LEFT JOIN positions USING(node) ORDER BY position NULLS LAST, node"},
};
// clang-format on

static void print_runs(RfPool *pool, const StoredRun runs[2]) {
  sqlite3_stmt *rows = db_prepare(
      pool, runs[0].db,
      "SELECT side AS '', iif(side = 'a', %Q, %Q) || ':' || run AS run, pipeline, label, status,"
      " backend, events, round(events / wall_s, 1) AS events_per_s FROM both_runs",
      runs[0].path, runs[1].path);
  print_rows(pool, stdout, rows, PRINT_TABLE);
}

// Of the evidence that a node differs, a stored row says most and a hash least.
enum { RANK_ROW, RANK_COUNT, RANK_HASH };

static void print_objects(RfPool *pool, const StoredRun runs[2]) {
  sqlite3 *db = runs[0].db;
  sqlite3_stmt *events =
      db_prepare(pool, db,
                 "SELECT event FROM a_events a JOIN b_events b USING(event)"
                 " WHERE a.status = 'done' AND b.status = 'done' ORDER BY event");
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
      db_execute(db, "INSERT INTO temp.objects VALUES(%Q, %Q, %lld, %lld, %lld, %lld, %lld)",
                 table->table, node, table->rows[0], table->rows[1], table->lost, table->gained,
                 table->changed);
  }
  print_section(pool, stdout, "Objects, from a to b",
                db_prepare(pool, db, "SELECT * FROM temp.objects"));
}

static void print_first_node(RfPool *pool, sqlite3 *db) {
  db_execute(db,
             "INSERT INTO differences SELECT node, min(event), %d,"
             " name || ' is ' || a.value || ' against ' || b.value"
             " FROM a_counts a JOIN b_counts b USING(event, node, name)"
             " WHERE a.value <> b.value GROUP BY node;"
             "INSERT INTO differences SELECT node, min(event), %d, 'its output has another hash'"
             " FROM a_node_hashes a JOIN b_node_hashes b USING(event, node)"
             " WHERE a.hash <> b.hash GROUP BY node",
             RANK_COUNT, RANK_HASH);
  const char *first =
      db_text(pool, db,
              "SELECT 'node ' || node || ', event ' || event || ': ' || evidence FROM differences"
              " JOIN a_nodes USING(node) ORDER BY position, event, rank");
  if (first) printf("First difference: %s.\n", printable(pool, first));
  if (db_integer(db,
                 "SELECT NOT EXISTS(SELECT * FROM a_node_hashes JOIN b_node_hashes USING(event))"))
    puts("Only counts and stored tables were compared; run both with --hash-nodes to see every "
         "node.");
}

// Prints the sentence, with the number of events that the query lists and the first, if any.
static int64_t print_events(sqlite3 *db, const char *sentence, const char *query) {
  const int64_t count = db_integer(db, "SELECT count(*) FROM (%s)", query);
  if (count)
    printf("%s: %lld, first event %lld.\n", sentence, (long long)count,
           (long long)db_integer(db, "SELECT min(event) FROM (%s)", query));
  return count;
}

static RfStatus print_verdict(RfPool *pool, sqlite3 *db) {
  putchar('\n');
  if (db_integer(db,
                 "SELECT NOT EXISTS(SELECT * FROM both_events) AND sum(events) FROM both_runs")) {
    puts("Neither run stored its events, so the outputs cannot be compared.");
    return RF_FAILED;
  }
  const int64_t n_alone =
      print_events(db, "Events only in a",
                   "SELECT event FROM a_events EXCEPT SELECT event FROM b_events") +
      print_events(db, "Events only in b",
                   "SELECT event FROM b_events EXCEPT SELECT event FROM a_events") +
      print_events(db, "Events that failed in only one run",
                   "SELECT event FROM a_events a JOIN b_events b USING(event)"
                   " WHERE a.status <> b.status");
  const int64_t n_differing = print_events(
      db, "Events whose outputs differ",
      "SELECT event FROM a_events a JOIN b_events b USING(event) WHERE a.hash <> b.hash");
  if (n_differing) print_first_node(pool, db);
  puts(n_alone || n_differing ? "The outputs differ." : "The outputs are equal.");
  return n_alone || n_differing ? RF_FAILED : RF_OK;
}

static RfStatus diff(RfPool *pool, RfNames arguments) {
  const StoredRun runs[] = {open_run(pool, arguments.items[0]), open_run(pool, arguments.items[1])};
  sqlite3 *db = runs[0].db;
  join_runs(runs);
  print_runs(pool, runs);
  for (int i = 0; i < COUNT_OF(sections); i++)
    print_section(pool, stdout, sections[i].title, db_prepare(pool, db, "%s", sections[i].sql));
  print_objects(pool, runs);
  return print_verdict(pool, db);
}

const Command diff_command = {
    .name = "diff",
    .arguments = "DB[:RUN] DB[:RUN]",
    .summary = "Compare two runs; the exit status is 0 only if their outputs are equal",
    .examples = "  recoflow diff results/runs.db:1 results/runs.db:last\n"
                "  recoflow diff cpu.db gpu.db:my-label\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .main = diff};
