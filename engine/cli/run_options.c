#include "engine/cli/run_options.h"

#include <ctype.h>
#include <stdlib.h>

#include "engine/base/system.h"
#include "engine/store/database.h"

enum { MAX_LIST_BYTES = 64000000 };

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

RfNames option_list(RfPool *pool, const char **values) {
  RfNames names = {0};
  for (; values && *values; values++) rf_add_name(pool, &names, *values);
  return names;
}

int64_t option_number(const char *option, const char *given_text, int64_t min, int64_t max,
                      int64_t fallback) {
  if (!given_text) return fallback;
  const Value value = {.kind = VALUE_SCALAR, .place = "command line", .text = given_text};
  const int64_t number = expect_integer(&value, option);
  if (number < min || number > max)
    rf_fail(RF_USAGE, "%s %s: must be from %lld to %lld", option, given_text, (long long)min,
            (long long)max);
  return number;
}

static int option_choice(RfPool *pool, const char *option, const char *word, const char *choices) {
  const RfNames names = rf_split_text(pool, choices, " ");
  if (rf_find_name(names, word) < 0)
    rf_fail(RF_USAGE, "%s %s: choose from %s", option, word, rf_join_names(pool, names, ", "));
  return rf_find_name(names, word);
}

// K, M, G and T are powers of 1000, and Ki, Mi, Gi and Ti of 1024; a B may follow.
static size_t memory_size(const char *size) {
  static const char prefixes[] = "KMGT";
  char *unit;
  double bytes = strtod(size, &unit);
  unit += strspn(unit, " ");
  const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
  if (prefix) {
    const bool binary = unit[1] == 'i';
    bytes *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
    unit += 1 + binary;
  }
  if (!(bytes >= 1 && bytes < 1e18) || (*unit && !rf_has_word("B b", unit)))
    rf_fail(RF_USAGE, "--memory %s: expected a size such as 500M or 8G", size);
  return (size_t)bytes;
}

// A list has one path on each line, and may have blank lines and # comments.
static void add_input(RfPool *pool, RfNames *inputs, const char *binding) {
  const char *node, *path = bound_path(pool, binding, &node);
  if (path[0] != '@') {
    rf_add_name(pool, inputs, binding);
    return;
  }
  const char *content = read_text_file(pool, path + 1, MAX_LIST_BYTES);
  if (strncmp(content, "\xef\xbb\xbf", 3) == 0) content += 3;
  const RfNames lines = rf_split_text(pool, content, "\r\n");
  const int before = inputs->count;
  for (int i = 0; i < lines.count; i++) {
    const char *line = lines.items[i] + strspn(lines.items[i], " \t");
    int length = (int)strlen(line);
    while (length && isspace((unsigned char)line[length - 1])) length--;
    if (length && line[0] != '#')
      rf_add_name(pool, inputs,
                  rf_text(pool, "%s%s%.*s", node ? node : "", node ? "=" : "", length, line));
  }
  if (inputs->count == before) rf_fail(RF_USAGE, "%s: lists no input", path + 1);
}

static RfNames read_inputs(RfPool *pool, RfNames arguments) {
  const RfNames listed = option_list(pool, given.inputs);
  if (arguments.count > 1 && listed.count != 1)
    rf_fail(RF_USAGE, "unexpected '%s'; inputs follow one -i, or each has its own",
            arguments.items[1]);
  RfNames inputs = {0};
  const char *node = NULL;
  for (int i = 0; i < listed.count; i++) {
    add_input(pool, &inputs, listed.items[i]);
    bound_path(pool, listed.items[i], &node);
  }
  for (int i = 1; i < arguments.count; i++) {
    const char *own_node, *path = arguments.items[i];
    bound_path(pool, path, &own_node);
    if (own_node) node = own_node;
    add_input(pool, &inputs, node && !own_node ? rf_text(pool, "%s=%s", node, path) : path);
  }
  return inputs;
}

static EventOptions read_event_options(RfPool *pool, RfNames arguments) {
  EventOptions events = {.inputs = read_inputs(pool, arguments),
                         .geometries = option_list(pool, given.geometries),
                         .simulate = option_number("--simulate", given.simulate, 1, 100000000, 0),
                         .seed = option_number("--seed", given.seed, 0, INT64_MAX, 1),
                         .max_events = option_number("--events", given.events, 1, INT64_MAX, 0),
                         .select = given.select,
                         .renumber = given.renumber};
  if (given.shard) {
    const RfNames parts = rf_split_text(pool, given.shard, "/");
    if (parts.count != 2) rf_fail(RF_USAGE, "--shard %s: expected I/N, as in 0/4", given.shard);
    events.n_shards = (int)option_number("--shard N", parts.items[1], 1, 1000000, 0);
    events.shard = (int)option_number("--shard I", parts.items[0], 0, events.n_shards - 1, 0);
  }
  return events;
}

static MachineOptions read_machine_options(RfPool *pool) {
  MachineOptions machine = {.backend = given.backend ? given.backend : "auto",
                            .device = (int)option_number("--device", given.device, 0, 1023, 0),
                            .threads = (int)option_number("--threads", given.threads, 1, 4096, 0),
                            .streams = (int)option_number("--streams", given.streams, 1, 256, 0),
                            .batch = (int)option_number("--batch", given.batch, 1, 65535, 0),
                            .memory = given.memory ? memory_size(given.memory) : 0};
  option_choice(pool, "--backend", machine.backend, "auto cpu cuda");
  bool *const aids[] = {&machine.poison, &machine.separate, &machine.reverse, &machine.plain};
  const RfNames words =
      rf_split_text(pool, rf_join_names(pool, option_list(pool, given.debug), ","), ", ");
  for (int i = 0; i < words.count; i++)
    *aids[option_choice(pool, "--debug", words.items[i], "poison separate reverse plain")] = true;
  return machine;
}

RunOptions read_run_options(RfPool *pool, RfNames arguments, StorageMode storage) {
  if (given.storage)
    storage = (StorageMode)option_choice(pool, "--storage", given.storage, "rows packed none");
  return (RunOptions){.pipeline = arguments.count ? arguments.items[0] : NULL,
                      .output = given.output ? given.output : DEFAULT_DATABASE,
                      .label = given.label,
                      .settings = option_list(pool, given.settings),
                      .events = read_event_options(pool, arguments),
                      .machine = read_machine_options(pool),
                      .storage = storage,
                      .cutflow = !given.no_cutflow,
                      .names_cutflow = given.cutflow,
                      .diagnostics = true,
                      .hash_nodes = given.hash_nodes,
                      .resume = given.resume,
                      .names_output = given.output != NULL,
                      .names_seed = given.seed != NULL};
}
