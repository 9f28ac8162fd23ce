// `recoflow export`: a run's tables as a folder of CSV or npz files, or as plain rows in a
// database.
#include "engine/base/system.h"
#include "engine/cli/run_options.h"
#include "engine/store/copy.h"
#include "engine/tools/export_files.h"
#include "engine/tools/simulated_files.h"

static char *output_option, *format_option, *tables_option;

static const struct poptOption options[] = {
    {"output", 'o', POPT_ARG_STRING, &output_option, 0, "the folder, or the database for sqlite",
     "PATH"},
    {"format", 0, POPT_ARG_STRING, &format_option, 0,
     "csv, npz or sqlite (default: sqlite if PATH ends in .db, else csv)", "FORMAT"},
    {"tables", 0, POPT_ARG_STRING, &tables_option, 0, "write only these files", "NAME,..."},
    OPTION_GROUP(simulation_options, "To save a pipeline's simulated events as an input data set:"),
    OPTION_GROUP(setting_options, NULL),
    POPT_TABLEEND};

static const char *chosen_format(RfPool *pool) {
  if (!format_option) return rf_ends_with(output_option, ".db") ? "sqlite" : "csv";
  const RfNames formats = rf_split_text(pool, "csv npz sqlite", " ");
  if (rf_find_name(formats, format_option) < 0)
    rf_fail(RF_USAGE, "--format: unknown format '%s'; %s", format_option,
            rf_suggest(pool, format_option, formats));
  return format_option;
}

static void export_database(RfPool *pool, StoredRun run, const char *path) {
  if (tables_option)
    rf_fail(RF_USAGE, "--tables is for csv and npz; a database gets the whole run");
  if (same_file(path, run.path))
    rf_fail(RF_USAGE, "%s: the run is already there; export it to another database", path);
  Database *database = database_write(pool, path);
  database_begin(database);
  const CopyTarget target = copy_description(pool, database->db, run, true);
  copy_events(pool, target, run);
  copy_table(pool, target, run, "shards");
  database_commit(database);
  printf("%s:%lld\n", path, (long long)target.run);
}

static RfStatus export(RfPool *pool, RfNames arguments) {
  if (!output_option) rf_fail(RF_USAGE, "export needs -o: a folder, or a database");
  const char *format = chosen_format(pool);
  const RunOptions simulation =
      read_run_options(pool, given_options(pool, arguments), STORAGE_NONE, DEFAULT_DATABASE);
  if (simulation.events.simulate) {
    if (rf_same_text(format, "sqlite"))
      rf_fail(RF_USAGE, "simulated events are saved as csv or npz");
    printf("recoflow run %s %s\n", simulation.pipeline,
           export_simulation(pool, &simulation, output_option, format));
    return RF_OK;
  }
  if (simulation.settings.count) rf_fail(RF_USAGE, "--set goes with --simulate");
  const StoredRun run = open_run(pool, arguments.items[0]);
  db_execute(run.db, "BEGIN"); // all tables as of one moment, even of a run that goes on
  if (rf_same_text(format, "sqlite"))
    export_database(pool, run, output_option);
  else
    export_files(pool, run, output_option, format, rf_split_text(pool, tables_option, ", "));
  return RF_OK;
}

const Command export_command = {
    .name = "export",
    .arguments = "DB[:RUN] -o PATH",
    .summary = "Write a run's tables as CSV, as npz, or as plain rows in another database",
    .examples = "  recoflow export results/runs.db -o tables --format npz\n"
                "  recoflow export packed.db:2 -o plain.db\n"
                "  recoflow export PIPELINE --simulate 1000 -o events --format npz\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = options,
    .main = export};
