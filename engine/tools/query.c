// `recoflow query`: SQL, or a named query, on a database that it cannot change.
#include <string.h>

#include "engine/base/system.h"
#include "engine/store/named.h"
#include "engine/tools/tool.h"

enum { STEPS_BETWEEN_CHECKS = 100000 }; // of SQLite's virtual machine

// A query's first line is a comment that describes it.
static void list_queries(RfPool *pool, RfResult *result) {
  const RfCursor *queries = result_table(result, "queries", "name description");
  const RfNames names = query_names(pool);
  for (int i = 0; i < names.count; i++) {
    const char *description = named_query(pool, names.items[i]);
    description += strspn(description, "- ");
    description = rf_text(pool, "%.*s", (int)strcspn(description, "\n"), description);
    ADD_ROW(queries, SQL_TEXT(names.items[i]), SQL_TEXT(description));
  }
}

static const char *sql_of(RfPool *pool, const char *argument) {
  const bool one_word = !strpbrk(argument, " \t\n(*;");
  if (rf_ends_with(argument, ".sql") && (one_word || is_file(argument)))
    return read_text_file(pool, argument, MAX_QUERY_BYTES);
  if (!one_word) return argument;
  const RfNames names = query_names(pool);
  if (rf_find_name(names, argument) < 0)
    rf_fail(RF_USAGE, "no named query '%s'; %s (`recoflow query --list` lists them)", argument,
            rf_suggest(pool, argument, names));
  return named_query(pool, argument);
}

// query_only alone would let ATTACH and VACUUM INTO create files, and a pragma switch it off.
static int allow_only_reading(void *context, int action, const char *first, const char *second,
                              const char *schema, const char *trigger) {
  (void)context, (void)schema, (void)trigger;
  if (action == SQLITE_ATTACH) return SQLITE_DENY;
  if (action != SQLITE_PRAGMA) return SQLITE_OK;
  const bool describes = rf_has_word("table_info table_xinfo table_list index_list index_info "
                                     "index_xinfo integrity_check quick_check function_list",
                                     first);
  const bool reads =
      !second && rf_has_word("user_version application_id page_size page_count", first);
  return describes || reads ? SQLITE_OK : SQLITE_DENY;
}

static _Noreturn void refuse_change(void) {
  rf_fail(RF_USAGE, "query only reads: it cannot change a database or write a file");
}

static _Noreturn void refuse_sql(RfPool *pool, sqlite3 *db, const char *path) {
  if (sqlite3_errcode(db) == SQLITE_AUTH) refuse_change();
  if (sqlite3_errcode(db) != SQLITE_ERROR) db_fail(db);
  const char *message = rf_text(pool, "%s", sqlite3_errmsg(db));
  static const char no_table[] = "no such table: ";
  if (strncmp(message, no_table, strlen(no_table)) == 0) {
    const RfNames tables =
        db_names(pool, db, "SELECT name FROM sqlite_schema WHERE type <> 'index'");
    rf_fail(RF_USAGE, "%s: %s (no run has stored it); %s", path, message,
            rf_suggest(pool, message + strlen(no_table), tables));
  }
  rf_fail(RF_USAGE, "%s: %s", path, message);
}

static void bind_run(RfPool *pool, sqlite3_stmt *statement, const char *run) {
  const int n_parameters = sqlite3_bind_parameter_count(statement);
  for (int i = 1; i <= n_parameters; i++) {
    const char *name = sqlite3_bind_parameter_name(statement, i);
    if (!rf_same_text(name, ":run"))
      rf_fail(RF_USAGE, "the query has the parameter %s; only :run is known", name ? name : "?");
    sqlite3_bind_int64(statement, i, find_run(pool, sqlite3_db_handle(statement), run));
  }
}

static int is_cancelled(void *caller) { return ((const Caller *)caller)->cancelled; }

static void query(const Request *request) {
  RfPool *pool = request->result->pool; // the rows are read later
  if (has_option(request->given, "list")) {
    list_queries(pool, request->result);
    return;
  }
  if (request->arguments.count != 2)
    rf_fail(RF_USAGE, "usage: recoflow query DB SQL-or-name; `recoflow query --list` lists names");
  const char *run = option_text(request->given, "run", NULL);
  const char *path = request->arguments.items[0], *sql = sql_of(pool, request->arguments.items[1]);
  sqlite3 *db = database_read(pool, path);
  sqlite3_set_authorizer(db, allow_only_reading, NULL);
  sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, is_cancelled, (void *)request->caller);
  if (run && !strstr(sql, ":run"))
    rf_fail(RF_USAGE, "--run has no effect on this query; add `WHERE run = :run` to it");

  while (*sql) {
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, &sql) != SQLITE_OK) refuse_sql(pool, db, path);
    if (!statement) continue; // only a comment
    db_keep(pool, statement);
    if (!sqlite3_stmt_readonly(statement)) refuse_change();
    bind_run(pool, statement, run ? run : option_text(request->given, "default-run", NULL));
    result_stream(request->result, "rows", statement);
  }
}

const Tool query_tool = {"query", "run= default-run= list", 0, 2, query};
