// `recoflow export`: a run's tables as files, or as plain rows in a database.
#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/source/files/formats.h"
#include "engine/store/copy.h"
#include "engine/tools/export_files.h"
#include "engine/tools/simulated_files.h"
#include "engine/tools/tool.h"

static const char *chosen_format(RfPool *pool, const char *named, const char *path) {
  if (!named && rf_ends_with(path, ".parquet")) return "parquet";
  if (!named && rf_ends_with(path, ".root")) return "root";
  if (!named) return rf_ends_with(path, ".db") ? "sqlite" : "csv";
  const RfNames formats = rf_split_text(pool, "csv npz parquet root sqlite", " ");
  if (rf_find_name(formats, named) < 0)
    rf_fail(RF_USAGE, "--format: unknown format '%s'; %s", named, rf_suggest(pool, named, formats));
  return named;
}

static Destination folder_for(const Request *request, const char *path, const char *format) {
  const Writers writers = request->caller->writers;
  Destination to = {.folder = path, .ending = rf_text(request->pool, ".%s", format)};
  if (is_builtin_format(to.ending)) return to;
  for (int i = 0; i < writers.count; i++)
    if (rf_same_text(writers.items[i].ending, to.ending)) to.writer = &writers.items[i];
  if (!to.writer)
    rf_fail(RF_USAGE, "%s", installation_advice(request->pool, path, to.ending, "written"));
  return to;
}

// A ROOT file can hold all tables, and a Parquet file one.
static void export_tables(const Request *request, StoredRun run, Destination to) {
  RfPool *pool = request->pool;
  const RfNames chosen = rf_split_text(pool, option_text(request->given, "tables", NULL), ", ");
  if (to.writer && rf_ends_with(to.folder, to.ending) && !is_folder(to.folder) &&
      (rf_same_text(to.ending, ".root") || chosen.count == 1))
    to.file = output_file_open(pool, to.folder);
  export_files(pool, request->result, run, to, chosen);
}

static void export_database(const Request *request, StoredRun run, const char *path) {
  RfPool *pool = request->pool;
  if (has_option(request->given, "tables"))
    rf_fail(RF_USAGE, "--tables is for files; a database gets the whole run");
  if (same_file(path, run.path))
    rf_fail(RF_USAGE, "%s: the run is already there; export it to another database", path);
  Database *database = database_write(pool, path);
  database_begin(database);
  const CopyTarget target = copy_description(pool, database->db, run, true);
  copy_events(pool, target, run);
  copy_table(pool, target, run, "shards");
  database_commit(database);
  ADD_FACTS(request->result, "copy", {"database", SQL_TEXT(path)}, {"run", SQL_INT(target.run)});
}

static void warn_of_missing_events(RfPool *pool, StoredRun run) {
  const long long number = run.run;
  const char *status = run_text(pool, run.db, number, "status");
  const int64_t n_failed = run_integer(run.db, number, "failed_events");
  if (!rf_same_text(status, "done"))
    warning("run %lld is unfinished (%s), so the export has only some of its events; `run "
            "--resume` finishes it",
            number, status);
  if (n_failed)
    warning("the export has no rows for the events that failed in run %lld (%s)", number,
            rf_count_text(pool, n_failed));
}

static void export(const Request *request) {
  RfPool *pool = request->pool;
  const char *path = option_text(request->given, "output", NULL);
  if (!path) rf_fail(RF_USAGE, "export needs -o: a folder, or a database");
  const char *format = chosen_format(pool, option_text(request->given, "format", NULL), path);
  const RunOptions simulation = read_run_options(pool, request->given, STORAGE_NONE, NULL);
  if (simulation.events.simulate) {
    if (rf_same_text(format, "sqlite"))
      rf_fail(RF_USAGE, "simulated events are saved as csv or npz, or as parquet or root");
    const char *reading =
        export_simulation(pool, request->caller, &simulation, folder_for(request, path, format));
    ADD_FACTS(request->result, "simulation", {"pipeline", SQL_TEXT(simulation.pipeline)},
              {"options", SQL_TEXT(reading)});
    return;
  }
  if (simulation.settings.count) rf_fail(RF_USAGE, "--set goes with --simulate");
  const StoredRun run = open_run(pool, request->arguments.items[0]);
  db_execute(run.db, "BEGIN"); // all tables as of one moment, even of a run that goes on
  warn_of_missing_events(pool, run);
  if (rf_same_text(format, "sqlite"))
    export_database(request, run, path);
  else
    export_tables(request, run, folder_for(request, path, format));
}

const Tool export_tool = {"export", "output= format= tables= simulate= seed= set=", 1, 1, export};
