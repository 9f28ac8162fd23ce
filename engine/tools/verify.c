// `recoflow verify`: the GPU against the CPU, bit for bit.

#include "engine/tools/comparison.h"
#include "engine/tools/tool.h"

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

static void verify(const Request *request) {
  RfPool *pool = request->pool;
  RunOptions chosen = read_run_options(pool, request->given, STORAGE_NONE, NULL);
  if (rf_same_text(chosen.machine.backend, "cpu"))
    rf_fail(RF_USAGE, "verify compares the GPU with the CPU; leave out --backend cpu");
  chosen.hash_nodes = true;
  chosen.machine.backend = "cuda";
  const Session *gpu = session_open(pool, request->caller, &chosen, NULL);
  chosen.machine.backend = "cpu";
  chosen.machine.device = 0;
  const Session *cpu = session_open(pool, request->caller, &chosen, NULL);

  const int sizes[] = {choose_batch_size(gpu->graph, gpu->machine, INT32_MAX), 3, 1};
  const Comparison comparison = {cpu, gpu, chosen.machine.batch ? 1 : COUNT_OF(sizes), sizes};
  const int64_t n_values = compare_sessions(pool, &comparison);
  const Hash on_cpu = lean_hash(pool, cpu), on_gpu = lean_hash(pool, gpu);
  if (on_cpu.low != on_gpu.low || on_cpu.high != on_gpu.high)
    rf_fail(RF_FAILED, "the stored tables differ when the cutflow and unread columns are off");

  ADD_FACTS(request->result, "verify", {"pipeline", SQL_TEXT(chosen.pipeline)},
            {"gpu", SQL_TEXT(gpu->machine->backend.device)},
            {"cpu", SQL_TEXT(cpu->machine->backend.device)},
            {"events", SQL_INT(cpu->feeds->events.count)}, {"values", SQL_INT(n_values)},
            {"nodes", SQL_INT(cpu->graph->n_nodes)}, {"batch", SQL_INT(sizes[0])},
            {"small_batches", SQL_INT(comparison.n_sizes > 1)});
}

const Tool verify_tool = {"verify", RUN_OPTIONS, 1, INT_MAX, verify};
