// `recoflow verify`: the GPU against the CPU, bit for bit.
#include <limits.h>

#include "engine/cli/run_options.h"
#include "engine/run/caller.h"
#include "engine/tools/comparison.h"

static const struct poptOption options[] = {RUN_OPTION_GROUPS, POPT_TABLEEND};

static bool note_hash(void *context, Batch *batch) {
  Hash *hash = context;
  for (int e = 0; e < batch->record.n_events; e++)
    *hash = hash_more(*hash, &batch->record.events[e].hash, sizeof *hash);
  return true;
}

// Modules take shortcuts when nothing asks for a cutflow or an optional column, as in `bench`.
static Hash lean_hash(RfPool *pool, const Session *session) {
  Session lean = *session;
  lean.options.hash_nodes = lean.options.diagnostics = false;
  const Graph *graph = session_variant(pool, &lean, (RfNames){0});
  Hash hash = {0};
  run_job(
      pool, session,
      (JobPlan){graph, choose_batch_size(graph, lean.machine, INT32_MAX), .batches.hashed = true},
      lean.feeds->events, NULL, note_hash, &hash);
  return hash;
}

static RfStatus verify(RfPool *pool, RfNames arguments) {
  RunOptions chosen =
      read_run_options(pool, given_options(pool, arguments), STORAGE_NONE, DEFAULT_DATABASE);
  if (rf_same_text(chosen.machine.backend, "cpu"))
    rf_fail(RF_USAGE, "verify compares the GPU with the CPU; leave out --backend cpu");
  chosen.hash_nodes = true;
  chosen.machine.backend = "cuda";
  const Session *gpu = session_open(pool, default_caller(pool), &chosen, NULL);
  chosen.machine.backend = "cpu";
  chosen.machine.device = 0;
  const Session *cpu = session_open(pool, default_caller(pool), &chosen, NULL);

  const int sizes[] = {choose_batch_size(gpu->graph, gpu->machine, INT32_MAX), 3, 1};
  const Comparison comparison = {cpu, gpu, chosen.machine.batch ? 1 : COUNT_OF(sizes), sizes};
  const int64_t n_values = compare_sessions(pool, &comparison);
  const Hash on_cpu = lean_hash(pool, cpu), on_gpu = lean_hash(pool, gpu);
  if (on_cpu.low != on_gpu.low || on_cpu.high != on_gpu.high)
    rf_fail(RF_FAILED, "the stored tables differ when the cutflow and unread columns are off");

  printf("%s: the same bits on %s and %s\n", chosen.pipeline, gpu->machine->backend.device,
         cpu->machine->backend.device);
  printf("%s events, %s values of %d nodes, with counts, cutflows and metrics; batches of %d%s\n",
         rf_count_text(pool, cpu->feeds->events.count), rf_count_text(pool, n_values),
         cpu->graph->n_nodes, sizes[0], comparison.n_sizes > 1 ? ", 3 and 1" : "");
  return RF_OK;
}

const Command verify_command = {
    .name = "verify",
    .arguments = "PIPELINE",
    .summary = "Run on the GPU and on the CPU, and compare every node's output",
    .examples = "  recoflow verify demo\n"
                "  recoflow verify PIPELINE -g GEOMETRY -i EVENTS --events 100\n",
    .min_arguments = 1,
    .max_arguments = INT_MAX,
    .options = options,
    .main = verify};
