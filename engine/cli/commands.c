// Each command's help and options.
#include <limits.h>

#include "engine/cli/command.h"
#include "engine/cli/print.h"

const struct poptOption setting_options[] = {
    LIST_OPTION("set", 0, "change a parameter; may be repeated", "NODE.PARAM=VALUE"),
    POPT_TABLEEND};

static const struct poptOption simulation_options[] = {
    TEXT_OPTION("simulate", 0, "simulate N events and their geometry, in place of -i", "N"),
    TEXT_OPTION("seed", 0, "of all random numbers (default 1)", "N"), POPT_TABLEEND};

const struct poptOption event_options[] = {
    LIST_OPTION("input", 'i',
                "folders or files of events; NODE=PATH for one source; @FILE for a list",
                "PATH..."),
    LIST_OPTION("geometry", 'g', "the geometry's folder; NODE=DIR for one source", "DIR"),
    TEXT_OPTION("events", 0, "only the first N events", "N"),
    TEXT_OPTION("select", 0, "only these event numbers, as in 0-7,12", "RANGES"),
    SWITCH_OPTION("renumber", "add 10^9 times an input's position to its event numbers"),
    TEXT_OPTION("shard", 0, "only part I (from 0) of N", "I/N"),
    OPTION_GROUP(simulation_options, NULL),
    POPT_TABLEEND};

const struct poptOption machine_options[] = {
    TEXT_OPTION("backend", 0, "auto, the default, takes a GPU if there is one", "auto|cpu|cuda"),
    TEXT_OPTION("device", 0, "which GPU (default 0)", "N"),
    TEXT_OPTION("threads", 0, "CPU threads (default: one for each core)", "N"),
    TEXT_OPTION("streams", 0, "batches in flight on the GPU (default 8)", "N"),
    TEXT_OPTION("batch", 0, "events in a batch", "N"),
    TEXT_OPTION("memory", 0, "limit on all event buffers, as in 500M or 8G", "SIZE"),
    LIST_OPTION("debug", 0, "any of poison,separate,reverse,plain: aids for finding faults",
                "LIST"),
    POPT_TABLEEND};

static const struct poptOption result_options[] = {
    TEXT_OPTION("output", 'o', "the database to append to (default results/runs.db)", "DB"),
    TEXT_OPTION("storage", 0, "how output tables are kept", "rows|packed|columns|none"),
    TEXT_OPTION("label", 0, "a name for the run", "TEXT"),
    SWITCH_OPTION("hash-nodes", "hash every node's output, so that diff can name any"),
    SWITCH_OPTION("cutflow", "count what each cut rejects (the default, but for scan and tune)"),
    SWITCH_OPTION("no-cutflow", "do not count it, which is faster"),
    POPT_TABLEEND};

static const struct poptOption resume_options[] = {
    SWITCH_OPTION(
        "resume",
        "finish the database's unfinished run of this pipeline and input, if there is one"),
    POPT_TABLEEND};

static const struct poptOption run_options[] = {
    OPTION_GROUP(resume_options, NULL), RUN_OPTION_GROUPS, OPTION_GROUP(result_options, "Results:"),
    POPT_TABLEEND};

static const Command run_command = {
    .name = "run",
    .arguments = {"PIPELINE", 1, INT_MAX},
    .summary = "Run a named pipeline or a YAML file, and append the run to a database",
    .examples = "  recoflow run demo\n"
                "  recoflow run PIPELINE --simulate 100 --label first\n"
                "  recoflow run my_cuts.yaml -g GEOMETRY -i EVENTS --set NODE.PARAM=8 -o my.db\n",
    .options = run_options,
    .main = execute_run};

static const struct poptOption bench_options[] = {
    {"seconds", 0, POPT_ARG_DOUBLE, NULL, 0, "length of each of the three windows (default 1)",
     "S"},
    RUN_OPTION_GROUPS,
    OPTION_GROUP(result_options, "Results:"),
    POPT_TABLEEND};

static const Command bench_command = {
    .name = "bench",
    .arguments = {"PIPELINE", 1, INT_MAX},
    .summary = "Measure throughput, latency, memory and time per node",
    .examples = "  recoflow bench PIPELINE -g GEOMETRY -i EVENTS\n"
                "  recoflow bench PIPELINE --simulate 16 --backend cpu --threads 1\n",
    .options = bench_options,
    .print = print_bench};

static const struct poptOption verify_options[] = {RUN_OPTION_GROUPS, POPT_TABLEEND};

static const Command verify_command = {
    .name = "verify",
    .arguments = {"PIPELINE", 1, INT_MAX},
    .summary = "Run on the GPU and on the CPU, and compare every node's output",
    .examples = "  recoflow verify demo\n"
                "  recoflow verify PIPELINE -g GEOMETRY -i EVENTS --events 100\n",
    .options = verify_options,
    .print = print_verify};

static const struct poptOption scan_options[] = {
    LIST_OPTION("vary", 0, "a parameter's values: A,B,C or FIRST:LAST:COUNT. Several make a grid",
                "NODE.PARAM=VALUES"),
    TEXT_OPTION("points", 0, "a YAML list of maps from NODE.PARAM to a value", "FILE"),
    LIST_OPTION("show", 0, "the metrics to print (default: the first that change)", "METRIC,..."),
    SWITCH_OPTION("resume", "go on with the latest scan that has these points and options"),
    RUN_OPTION_GROUPS,
    OPTION_GROUP(result_options, "Results (the default --storage is none):"),
    POPT_TABLEEND};

static const Command scan_command = {
    .name = "scan",
    .arguments = {"PIPELINE", 1, INT_MAX},
    .summary = "Run a grid or list of parameter values on events that are read once",
    .examples = "  recoflow scan PIPELINE --simulate 20"
                " --vary NODE.PARAM=4:12:5 --vary NODE.OTHER=on,off\n",
    .options = scan_options,
    .print = print_scan};

static const struct poptOption tune_options[] = {
    LIST_OPTION(
        "vary", 0,
        "a parameter and its range (default: all of its own); NODE.PARAM.* varies each key apart",
        "NODE.PARAM=LOW:HIGH"),
    LIST_OPTION("maximize", 0, "a metric to raise", "METRIC"),
    LIST_OPTION("minimize", 0, "a metric to lower", "METRIC"),
    LIST_OPTION("require", 0, "what the chosen point must reach in training", "'METRIC>=VALUE'"),
    TEXT_OPTION("train", 0, "the events to search on (default: the first half)", "RANGES"),
    TEXT_OPTION("test", 0, "the events to score on (default: the others)", "RANGES"),
    TEXT_OPTION("points", 0, "how many points to try (default 300)", "N"),
    TEXT_OPTION("write", 0, "the YAML file for the chosen point (default tuned.yaml)", "FILE"),
    RUN_OPTION_GROUPS,
    OPTION_GROUP(result_options, "Results (the default --storage is none):"),
    POPT_TABLEEND};

static const Command tune_command = {
    .name = "tune",
    .arguments = {"PIPELINE", 1, INT_MAX},
    .summary = "Search parameters for the best trade between metrics, and write the choice as YAML",
    .examples = "  recoflow tune PIPELINE --simulate 40 --vary NODE.PARAM=1:20"
                " --vary 'NODE.KEYED.*=100:900' \\\n"
                "    --maximize GOOD --minimize BAD --require 'GOOD>=0.94'\n",
    .options = tune_options,
    .print = print_tune};

static const struct poptOption propose_options[] = {
    TEXT_OPTION("min-pt", 0, "learn from particles above this pt (default 0.9; with --follow 0.15)",
                "GEV"),
    TEXT_OPTION("max-radius", 0, "and made this near the beam line (default 0.1)", "CM"),
    TEXT_OPTION("min-share", 0,
                "keep a pair, or start with it, if this share of them do (default 0.005; with "
                "--follow 0.002)",
                "SHARE"),
    TEXT_OPTION("coverage", 0,
                "the share of true doublets that each limit keeps at least (default 0.998)",
                "SHARE"),
    TEXT_OPTION("layers", 0, "seed in these layers only", "A,B,..."),
    SWITCH_OPTION("follow", "write three passes that follow their seeds through all layers"),
    RUN_OPTION_GROUPS,
    POPT_TABLEEND};

static const Command propose_command = {
    .name = "propose",
    .arguments = {"DETECTOR", 1, INT_MAX},
    .summary = "Propose layer pairs and their cuts from events with truth, as YAML",
    .examples = "  recoflow propose my_detector.yaml -i EVENTS > my_tracking.yaml\n"
                "  recoflow propose cms-pixel --simulate 20 --min-pt 0.5 > soft.yaml\n",
    .options = propose_options};

static const struct poptOption neighbours_options[] = {
    LIST_OPTION("geometry", 'g', "the folder with the table `cells`", "DIR"),
    TEXT_OPTION("indices", 0,
                "the two columns that count cells within a layer (default: use positions)",
                "PHI,ETA"),
    TEXT_OPTION("output", 'o', "the file (default DIR/neighbours.csv, unless the table is there)",
                "FILE"),
    OPTION_GROUP(setting_options, NULL), POPT_TABLEEND};

static const Command neighbours_command = {
    .name = "neighbours",
    .arguments = {"PIPELINE", 1, 1},
    .summary = "Derive a calorimeter's table of neighbours from its cells' positions or indices",
    .examples = "  recoflow neighbours my_calorimeter.yaml -g geometry\n"
                "  recoflow neighbours cms-pf-hcal -g geometry --indices iphi,ieta\n",
    .options = neighbours_options,
    .print = print_files};

static const Command rerun_command = {
    .name = "rerun",
    .arguments = {"DB[:RUN]", 1, INT_MAX},
    .summary = "Repeat a run from the database alone, and say whether the output is the same",
    .examples = "  recoflow rerun results/runs.db:3\n"
                "  recoflow rerun theirs.db -i MOVED_EVENTS -g MOVED_GEOMETRY -o mine.db\n",
    .options = run_options,
    .print = print_rerun};

static const Command list_command = {.name = "list",
                                     .arguments = {"", 0, 0},
                                     .summary = "List the named pipelines",
                                     .print = print_list};

static const struct poptOption modules_options[] = {
    TEXT_OPTION(
        "format", 0,
        "markdown is the reference page; json-schema gives editors completion for pipeline files",
        "text|markdown|json-schema"),
    POPT_TABLEEND};

static const Command modules_command = {
    .name = "modules",
    .arguments = {"[NAME]", 0, 1},
    .summary = "List the modules, or show one's ports, parameters and columns",
    .options = modules_options,
    .print = print_list};

static const Command check_command = {
    .name = "check",
    .arguments = {"PIPELINE", 1, 1},
    .summary = "Check a pipeline and print it as YAML that runs as it is",
    .examples = "  recoflow check demo > mine.yaml\n",
    .options = setting_options};

static const Command graph_command = {.name = "graph",
                                      .arguments = {"PIPELINE", 1, 1},
                                      .summary = "Print a pipeline's graph as Graphviz text",
                                      .examples = "  recoflow graph demo | dot -Tsvg > demo.svg\n",
                                      .options = setting_options};

static const struct poptOption query_options[] = {
    TEXT_OPTION("run", 0, "the run that :run stands for: a number, a label or last (the default)",
                "RUN"),
    TEXT_OPTION("format", 0, "table (the default), csv or json", "FORMAT"),
    SWITCH_OPTION("list", "list the named queries"), POPT_TABLEEND};

static const Command query_command = {
    .name = "query",
    .arguments = {"DB SQL-or-name", 0, 2},
    .summary = "Ask a results database, in SQL or by a query's name",
    .examples = "  recoflow query --list\n"
                "  recoflow query results/runs.db cutflow --run 2\n"
                "  recoflow query results/runs.db 'SELECT * FROM counts WHERE run = :run' "
                "--format csv\n"
                "  recoflow query results/runs.db my_query.sql\n",
    .options = query_options,
    .main = execute_query};

static const Command diff_command = {
    .name = "diff",
    .arguments = {"DB[:RUN] DB[:RUN]", 2, 2},
    .summary = "Compare two runs; the exit status is 0 only if their outputs are equal",
    .examples = "  recoflow diff results/runs.db:1 results/runs.db:last\n"
                "  recoflow diff cpu.db gpu.db:my-label\n",
    .print = print_diff};

static const struct poptOption report_options[] = {
    TEXT_OPTION("output", 'o', "the file (default report.html)", "FILE"),
    TEXT_OPTION("event", 0,
                "the events to display, as in 0-7,12; at most 100 (default: the first 5 that are "
                "not empty)",
                "RANGES"),
    {"events", 0, POPT_ARG_INT, NULL, 0,
     "fill distributions from the first N events (default 1000)", "N"},
    SWITCH_OPTION("no-rerun", "display only what was stored; do not open the run's inputs"),
    POPT_TABLEEND};

static const Command report_command = {
    .name = "report",
    .arguments = {"DB[:RUN]...", 1, INT_MAX},
    .summary = "Write an HTML report on a run, a scan or a tune, or one that compares runs",
    .examples = "  recoflow report results/runs.db\n"
                "  recoflow report results/runs.db --event 0-7,12\n"
                "  recoflow report results/runs.db:1 results/runs.db:tuned -o comparison.html\n",
    .options = report_options,
    .print = print_files};

static const struct poptOption trace_options[] = {
    TEXT_OPTION("output", 'o', "the file (default: standard output)", "FILE"), POPT_TABLEEND};

static const Command trace_command = {
    .name = "trace",
    .arguments = {"DB[:RUN]", 1, 1},
    .summary = "Write a run's timeline as Chrome trace JSON, for Perfetto",
    .examples = "  recoflow trace results/runs.db -o timeline.json\n",
    .options = trace_options,
    .print = print_trace};

static const struct poptOption export_options[] = {
    TEXT_OPTION("output", 'o', "the folder, a .root file, or the database for sqlite", "PATH"),
    TEXT_OPTION("format", 0,
                "csv, npz, parquet, root or sqlite (default: by the ending of PATH, else csv)",
                "FORMAT"),
    TEXT_OPTION("tables", 0, "write only these files", "NAME,..."),
    OPTION_GROUP(simulation_options, "To save a pipeline's simulated events as an input data set:"),
    OPTION_GROUP(setting_options, NULL),
    POPT_TABLEEND};

static const Command export_command = {
    .name = "export",
    .arguments = {"DB[:RUN] -o PATH", 1, 1},
    .summary = "Write a run's tables as files, or as plain rows in another database",
    .examples = "  recoflow export results/runs.db -o tables --format npz\n"
                "  recoflow export packed.db:2 -o plain.db\n"
                "  recoflow export PIPELINE --simulate 1000 -o events --format npz\n",
    .options = export_options,
    .print = print_export};

static const struct poptOption merge_options[] = {
    TEXT_OPTION("output", 'o', "the database that gets the merged run (default results/runs.db)",
                "DB"),
    SWITCH_OPTION("partial", "merge what there is, though shards are missing or unfinished"),
    TEXT_OPTION("label", 0, "the merged run's label", "TEXT"), POPT_TABLEEND};

static const Command merge_command = {.name = "merge",
                                      .arguments = {"SHARD_DB[:RUN]...", 1, INT_MAX},
                                      .summary = "Join the runs of shards into one run",
                                      .examples = "  recoflow merge -o all.db shards/*.db\n",
                                      .options = merge_options,
                                      .print = print_merge};

const Command *const commands[] = {
    &run_command,     &bench_command,      &verify_command, &scan_command, &tune_command,
    &propose_command, &neighbours_command, &rerun_command,  &list_command, &modules_command,
    &check_command,   &graph_command,      &query_command,  &diff_command, &report_command,
    &trace_command,   &export_command,     &merge_command,  NULL};
