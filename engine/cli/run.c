// `recoflow run`
#include <limits.h>

#include "engine/cli/run_options.h"
#include "engine/cli/summary.h"
#include "engine/run/caller.h"

static const struct poptOption options[] = {OPTION_GROUP(resume_options, NULL), RUN_OPTION_GROUPS,
                                            OPTION_GROUP(result_options, "Results:"),
                                            POPT_TABLEEND};

static RfStatus run(RfPool *pool, RfNames arguments) {
  const RunOptions chosen =
      read_run_options(pool, given_options(pool, arguments), STORAGE_ROWS, DEFAULT_DATABASE);
  Session *session = session_open(pool, default_caller(pool), &chosen, NULL);
  const Recording recording = whole_session(session, run_writer_open(pool, chosen.output));
  const RunOutcome outcome = record_run(pool, &recording);
  return print_summary(pool, &recording, &outcome);
}

const Command run_command = {
    .name = "run",
    .arguments = "PIPELINE",
    .summary = "Run a named pipeline or a YAML file, and append the run to a database",
    .examples = "  recoflow run demo\n"
                "  recoflow run PIPELINE --simulate 100 --label first\n"
                "  recoflow run my_cuts.yaml -g GEOMETRY -i EVENTS --set NODE.PARAM=8 -o my.db\n",
    .min_arguments = 1,
    .max_arguments = INT_MAX,
    .options = options,
    .main = run};
