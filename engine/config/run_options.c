// RunOptions from the options as they were given.
#include <ctype.h>
#include <stdlib.h>

#include "engine/base/system.h"
#include "engine/config/options.h"

enum { MAX_LIST_BYTES = 64000000 };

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

static RfNames read_inputs(RfPool *pool, const Options *given) {
  const RfNames listed = option_list(pool, given, "input"),
                arguments = option_list(pool, given, NULL);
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

static EventOptions read_event_options(RfPool *pool, const Options *given) {
  EventOptions events = {.inputs = read_inputs(pool, given),
                         .geometries = option_list(pool, given, "geometry"),
                         .simulate = option_integer(given, "simulate", 1, 100000000, 0),
                         .seed = option_integer(given, "seed", 0, INT64_MAX, 1),
                         .max_events = option_integer(given, "events", 1, INT64_MAX, 0),
                         .select = option_text(given, "select", NULL),
                         .renumber = has_option(given, "renumber")};
  const char *shard = option_text(given, "shard", NULL);
  if (shard) {
    const RfNames parts = rf_split_text(pool, shard, "/");
    if (parts.count != 2) rf_fail(RF_USAGE, "--shard %s: expected I/N, as in 0/4", shard);
    events.n_shards = (int)integer_in_range("--shard N", parts.items[1], 1, 1000000);
    events.shard = (int)integer_in_range("--shard I", parts.items[0], 0, events.n_shards - 1);
  }
  return events;
}

static MachineOptions read_machine_options(RfPool *pool, const Options *given) {
  const char *memory = option_text(given, "memory", NULL);
  MachineOptions machine = {.backend = option_text(given, "backend", "auto"),
                            .device = (int)option_integer(given, "device", 0, 1023, 0),
                            .threads = (int)option_integer(given, "threads", 1, 4096, 0),
                            .streams = (int)option_integer(given, "streams", 1, 256, 0),
                            .batch = (int)option_integer(given, "batch", 1, 65535, 0),
                            .memory = memory ? memory_size(memory) : 0,
                            .names_device = has_option(given, "device")};
  choice_among(pool, "--backend", machine.backend, "auto cpu cuda");
  bool *const aids[] = {&machine.poison, &machine.separate, &machine.reverse, &machine.plain};
  const RfNames words =
      rf_split_text(pool, rf_join_names(pool, option_list(pool, given, "debug"), ","), ", ");
  for (int i = 0; i < words.count; i++)
    *aids[choice_among(pool, "--debug", words.items[i], "poison separate reverse plain")] = true;
  return machine;
}

StorageMode storage_named(RfPool *pool, const char *name) {
  return (StorageMode)choice_among(pool, "--storage", name, "rows packed columns none");
}

RunOptions read_run_options(RfPool *pool, const Options *given, StorageMode storage,
                            const char *output) {
  const char *mode = option_text(given, "storage", NULL);
  if (mode) storage = storage_named(pool, mode);
  const RfNames arguments = option_list(pool, given, NULL);
  return (RunOptions){.pipeline = arguments.count ? arguments.items[0] : NULL,
                      .output = option_text(given, "output", output),
                      .label = option_text(given, "label", NULL),
                      .settings = option_list(pool, given, "set"),
                      .events = read_event_options(pool, given),
                      .machine = read_machine_options(pool, given),
                      .storage = storage,
                      .cutflow = !has_option(given, "no-cutflow"),
                      .names_cutflow = has_option(given, "cutflow"),
                      .diagnostics = true,
                      .hash_nodes = has_option(given, "hash-nodes"),
                      .resume = has_option(given, "resume"),
                      .keep = has_option(given, "keep"),
                      .on_gpu = has_option(given, "on-gpu")};
}

void add_run_option(RfPool *pool, Options *given, const char *name, const char *value) {
  Options alone = {0};
  add_option(pool, &alone, RUN_OPTIONS RESULT_OPTIONS "resume keep on-gpu", name, value);
  // A list of inputs may be a pipe, which can be read only once.
  if (!rf_same_text(name, "input")) read_run_options(pool, &alone, STORAGE_ROWS, NULL);
  *APPEND(pool, given->items, given->count) = alone.items[0];
}
