#include "engine/cli/run_options.h"

#include <ctype.h>
#include <stdlib.h>

#include "engine/base/system.h"
#include "engine/store/database.h"

static struct {
  const char **settings, **inputs, **geometries, **debug;
  const char *simulate, *seed, *events, *select, *shard;
  const char *backend, *device, *threads, *streams, *batch, *memory;
  const char *output, *storage, *label;
  int renumber, hash_nodes, cutflow, no_cutflow, resume;
} given;

#define TEXT_OPTION(name, letter, field, help, value) \
  { name, letter, POPT_ARG_STRING, (void *)&given.field, 0, help, value }
#define LIST_OPTION(name, letter, field, help, value) \
  { name, letter, POPT_ARG_ARGV, (void *)&given.field, 0, help, value }
#define SWITCH_OPTION(name, field, help) \
  { name, 0, POPT_ARG_NONE, &given.field, 0, help, NULL }

const struct poptOption setting_options[] = {
    LIST_OPTION("set", 0, settings, "change a parameter; may be repeated", "NODE.PARAM=VALUE"),
    POPT_TABLEEND};

const struct poptOption simulation_options[] = {
    TEXT_OPTION("simulate", 0, simulate, "simulate N events and their geometry, in place of -i",
                "N"),
    TEXT_OPTION("seed", 0, seed, "of all random numbers (default 1)", "N"), POPT_TABLEEND};

const struct poptOption event_options[] = {
    LIST_OPTION("input", 'i', inputs,
                "folders or files of events; NODE=PATH for one source; @FILE for a list",
                "PATH..."),
    LIST_OPTION("geometry", 'g', geometries, "the geometry's folder; NODE=DIR for one source",
                "DIR"),
    TEXT_OPTION("events", 0, events, "only the first N events", "N"),
    TEXT_OPTION("select", 0, select, "only these event numbers, as in 0-7,12", "RANGES"),
    SWITCH_OPTION("renumber", renumber, "add 10^9 times an input's position to its event numbers"),
    TEXT_OPTION("shard", 0, shard, "only part I (from 0) of N", "I/N"),
    OPTION_GROUP(simulation_options, NULL),
    POPT_TABLEEND};

const struct poptOption machine_options[] = {
    TEXT_OPTION("backend", 0, backend, "auto, the default, takes a GPU if there is one",
                "auto|cpu|cuda"),
    TEXT_OPTION("device", 0, device, "which GPU (default 0)", "N"),
    TEXT_OPTION("threads", 0, threads, "CPU threads (default: one for each core)", "N"),
    TEXT_OPTION("streams", 0, streams, "batches in flight on the GPU (default 8)", "N"),
    TEXT_OPTION("batch", 0, batch, "events in a batch", "N"),
    TEXT_OPTION("memory", 0, memory, "limit on all event buffers, as in 500M or 8G", "SIZE"),
    LIST_OPTION("debug", 0, debug, "any of poison,separate,reverse,plain: aids for finding faults",
                "LIST"),
    POPT_TABLEEND};

const struct poptOption result_options[] = {
    TEXT_OPTION("output", 'o', output, "the database to append to (default results/runs.db)", "DB"),
    TEXT_OPTION("storage", 0, storage, "how output tables are kept", "rows|packed|none"),
    TEXT_OPTION("label", 0, label, "a name for the run", "TEXT"),
    SWITCH_OPTION("hash-nodes", hash_nodes, "hash every node's output, so that diff can name any"),
    SWITCH_OPTION("cutflow", cutflow,
                  "count what each cut rejects (the default, but for scan and tune)"),
    SWITCH_OPTION("no-cutflow", no_cutflow, "do not count it, which is faster"),
    POPT_TABLEEND};

const struct poptOption resume_options[] = {
    SWITCH_OPTION(
        "resume", resume,
        "finish the database's unfinished run of this pipeline and input, if there is one"),
    POPT_TABLEEND};

RfNames listed_values(RfPool *pool, const char **values) {
  RfNames names = {0};
  for (; values && *values; values++) rf_add_name(pool, &names, *values);
  return names;
}

static void collect(RfPool *pool, const struct poptOption *option, Options *all) {
  for (; option->longName; option++) {
    RfNames values = {0};
    if (option->argInfo == POPT_ARG_ARGV)
      values = listed_values(pool, *(const char ***)option->arg);
    else if (option->argInfo == POPT_ARG_STRING && *(const char **)option->arg)
      rf_add_name(pool, &values, *(const char **)option->arg);
    else if (option->argInfo == POPT_ARG_NONE && *(int *)option->arg)
      rf_add_name(pool, &values, NULL);
    for (int i = 0; i < values.count; i++)
      *APPEND(pool, all->items, all->count) = (Option){option->longName, values.items[i]};
  }
}

const Options *given_options(RfPool *pool, RfNames arguments) {
  const struct poptOption *const groups[] = {setting_options, simulation_options, event_options,
                                             machine_options, result_options,     resume_options};
  Options *all = NEW(pool, Options, 1);
  for (int i = 0; i < arguments.count; i++) add_option(pool, all, "", NULL, arguments.items[i]);
  for (int i = 0; i < COUNT_OF(groups); i++) collect(pool, groups[i], all);
  return all;
}
