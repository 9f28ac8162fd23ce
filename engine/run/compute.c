#include "engine/run/compute.h"

#include "engine/base/system.h"
#include "engine/run/piece.h"
#include "engine/run/work.h"

static void begin_step(Piece *piece, const char *name) {
  if (piece->batch->options.timed)
    piece->lane->machine->backend.mark(piece->lane->stream, piece->steps.count, name);
  rf_add_name(piece->pool, &piece->steps, name);
}

// The stream's clock is tied to the host's at the moment when it was seen to be done.
static void record_steps(const Piece *piece, int thread, double end_ms) {
  const Lane *lane = piece->lane;
  const Backend *backend = &lane->machine->backend;
  const int last = piece->steps.count;
  double start_ms = end_ms - backend->ms_between(lane->stream, 0, last);
  for (int i = 0; i < last; i++) {
    const double duration_ms = backend->ms_between(lane->stream, i, i + 1);
    add_span(piece->batch, piece->stage->branch,
             (Span){piece->steps.items[i], thread, start_ms, duration_ms});
    start_ms += duration_ms;
  }
}

static void clear_sums(Piece *piece) {
  const Graph *graph = piece->batch->graph;
  piece->cutflow_at = (size_t)graph->n_counts * (size_t)piece->events.count;
  piece->tallies_at = piece->cutflow_at + (size_t)graph->cutflow_size;
  piece->n_sums = piece->tallies_at + (size_t)graph->n_metrics * TALLY_SIZE;
  const size_t bytes = piece->n_sums * sizeof *piece->sums;
  piece->sums = lane_keep(piece->lane, bytes);
  piece->lane->machine->backend.fill(piece->lane->stream, piece->sums, 0, bytes);
}

static void run_node(Piece *piece, const Node *node, const void *loaded) {
  const bool counts_cuts = piece->batch->options.cutflow && node->cutflow.n_cuts > 0 &&
                           node->stage == piece->stage->number;
  NodeWork at = {
      .work = {.on = &piece->lane->on,
               .params = node->setup.params,
               .state = node->setup.state,
               .loaded = loaded,
               .n_events = piece->events.count,
               .counters = piece->sums + counters_at(piece, node),
               .cutflow =
                   counts_cuts ? piece->sums + piece->cutflow_at + node->cutflow.first : NULL,
               .tallies =
                   piece->sums + piece->tallies_at + (size_t)node->first_metric * TALLY_SIZE},
      .piece = piece,
      .lane = piece->lane,
      .node = node,
      .products = piece->products};
  begin_step(piece, node->name);
  run_module(&at);
  piece->lane->scratch = 0;
}

static void run_piece(void *context) {
  Piece *piece = context;
  const Graph *graph = piece->batch->graph;
  piece->steps = (RfNames){0};
  piece->products = NEW(piece->pool, RfTable, graph->n_products);
  const void **uploaded = NEW(piece->pool, const void *, graph->n_nodes);
  if (!graph->backend->shares_host_memory) begin_step(piece, "upload");
  clear_sums(piece);
  FOR_NODES (node, piece->stage)
    if (node->source)
      uploaded[node->number] =
          upload_loaded(piece->pool, piece->lane, &piece->loaded[node->number]);
  FOR_NODES (node, piece->stage) run_node(piece, node, uploaded[node->number]);
  begin_step(piece, "download");
  download_piece(piece);
}

typedef struct {
  Piece piece;
  Worker *worker;
  bool settled;
} Try;

static void load_piece(void *context) {
  Piece *piece = &((Try *)context)->piece;
  Worker *worker = ((Try *)context)->worker;
  Batch *batch = piece->batch;
  const double start = seconds_now();
  Loaded *loaded = NEW(piece->pool, Loaded, batch->graph->n_nodes);
  const EventList events = selected_events(piece->pool, batch, piece->events);
  FOR_NODES (node, piece->stage)
    if (node->source)
      loaded[node->number] = load_source(
          piece->pool, (LoadPlan){worker->machine, node, events, .thread = &worker->number},
          &worker->upload_hint);
  piece->loaded = loaded;
  const Span span = span_since(batch, "read", worker->number, start);
  result_of(piece)->read_ms += span.duration_ms;
  add_span(batch, piece->stage->branch, span);
}

static void keep_warnings(BranchResult *result, const Loaded *loaded) {
  for (int i = 0; i < loaded->n_warnings; i++) {
    Warning copy = loaded->warnings[i];
    copy.kind = rf_text(result->pool, "%s", copy.kind);
    copy.message = rf_text(result->pool, "%s", copy.message);
    *APPEND(result->pool, result->warnings, result->n_warnings) = copy;
  }
}

static void account_for(const Piece *piece, int thread, double start) {
  const double end = seconds_now();
  BranchResult *result = result_of(piece);
  result->compute_ms += 1e3 * (end - start);
  if (piece->lane->peak > result->peak_bytes) result->peak_bytes = piece->lane->peak;
  FOR_NODES (node, piece->stage) {
    result->upload_bytes += loaded_bytes(&piece->loaded[node->number]);
    keep_warnings(result, &piece->loaded[node->number]);
  }
  if (piece->batch->options.timed)
    record_steps(piece, thread, 1e3 * (piece->finished - piece->batch->began));
}

static bool try_piece(Try *try, RfFailure *failure) {
  Piece *piece = &try->piece;
  if (!piece->loaded && !rf_attempt(load_piece, try, failure)) return false;
  piece->lane = lane_borrow(piece->pool, try->worker->machine, try->worker->number);
  const double start = seconds_now();
  LaneWork work = {run_piece, piece, piece->events.count, false};
  bool done = lane_attempt(piece->lane, work, failure);
  work.alone = !done && failure->status == STATUS_ARENA_FULL && piece->events.count == 1;
  if (work.alone) done = lane_attempt(piece->lane, work, failure);
  if (done) account_for(piece, try->worker->number, start);
  result_of(piece)->was_too_large |= !done && piece->events.count > 1;
  return done;
}

static const char *why_it_failed(RfPool *pool, const Piece *piece, const RfFailure *failure) {
  if (failure->status != STATUS_ARENA_FULL) return rf_text(pool, "%s", failure->message);
  const Lane *lane = piece->lane;
  return rf_text(pool, "%s: needs at least %s of memory, %s",
                 piece->steps.count ? piece->steps.items[piece->steps.count - 1] : "upload",
                 rf_size_text(pool, (double)lane->peak),
                 lane->peak > lane->machine->memory
                     ? rf_text(pool, "and the limit (--memory) is %s",
                               rf_size_text(pool, (double)lane->machine->memory))
                     : "which the machine does not have");
}

static bool simulates(const Graph *graph) {
  for (int n = 0; n < graph->n_nodes; n++)
    if (graph->nodes[n]->source && graph->nodes[n]->source->simulated) return true;
  return false;
}

// A fault in simulated rows lies with the pipeline.
static bool lies_with_events(const Piece *piece, const RfFailure *failure) {
  return failure->status == STATUS_ARENA_FULL || failure->status == STATUS_TOO_MUCH_WORK ||
         (failure->status == RF_USAGE && !piece->loaded && !simulates(piece->batch->graph));
}

// Settles the piece, unless it must be halved.
static void settle_piece(void *context) {
  Try *try = context;
  Piece *piece = &try->piece;
  BranchResult *result = result_of(piece);
  RfFailure failure;
  try->settled = try_piece(try, &failure);
  if (try->settled) return;
  if (!lies_with_events(piece, &failure)) rf_fail_again(&failure);
  try->settled = piece->events.count == 1;
  if (try->settled)
    result->failures[piece->events.positions[0]] = why_it_failed(result->pool, piece, &failure);
}

// False if an event failed. `loaded` is NULL unless just these events were loaded beforehand.
static bool compute_events(Batch *batch, const Stage *stage, Worker *worker, Selection events,
                           const Loaded *loaded) {
  const BranchResult *result = &batch->branches[stage->branch];
  RfPool *pool = rf_pool_new(result->pool);
  Try try = {{pool, batch, stage, events, .loaded = loaded}, worker, false};
  RfFailure failure;
  const bool sound = rf_attempt(settle_piece, &try, &failure);
  rf_pool_free(pool); // others may wait for its lane
  if (!sound) rf_fail_again(&failure);
  if (try.settled) return !result->failures[events.positions[0]];
  const int half = events.count / 2;
  const Selection first = {half, events.positions},
                  second = {events.count - half, events.positions + half};
  const bool first_done = compute_events(batch, stage, worker, first, NULL);
  return compute_events(batch, stage, worker, second, NULL) && first_done;
}

static const Loaded *preloaded(const Batch *batch, const Stage *stage, Selection events) {
  if (events.count == batch->events.count) return batch->loaded;
  const BranchResult *result = &batch->branches[stage->branch];
  for (int e = 0; e < batch->events.count; e++)
    if (result->failures[e]) return NULL;
  return batch->options.stages_loaded ? batch->loaded + stage_loaded_at(batch->graph, stage) : NULL;
}

void compute_branch(Batch *batch, int branch, Worker *worker) {
  const Graph *graph = batch->graph;
  BranchResult *result = &batch->branches[branch];
  bool has_sums = false;
  for (const Stage *stage = graph->stages; stage < graph->stages + graph->n_stages; stage++) {
    if (stage->branch != branch) continue;
    file_rejected_events(batch, stage, worker->machine);
    const Selection events = admitted_events(result->pool, batch, stage);
    if (events.count &&
        !compute_events(batch, stage, worker, events, preloaded(batch, stage, events)))
      result->has_stale_sums |= has_sums;
    has_sums = true;
  }
}

// Marks each failed event as failed in every branch. False if nothing has summed over one.
static bool spread_failures(Batch *batch) {
  const int n_branches = batch->graph->n_branches;
  bool stale = false;
  for (int b = 0; b < n_branches; b++) {
    stale |= batch->branches[b].has_stale_sums;
    batch->branches[b].has_stale_sums = false;
  }
  for (int e = 0; e < batch->events.count; e++) {
    const char *failure = NULL;
    for (int b = 0; b < n_branches && !failure; b++) failure = batch->branches[b].failures[e];
    for (int b = 0; b < n_branches && failure; b++) {
      stale |= !batch->branches[b].failures[e];
      batch->branches[b].failures[e] = failure;
    }
  }
  return stale;
}

void leave_out_failed_events(Batch *batch, Worker *worker) {
  const Graph *graph = batch->graph;
  while (spread_failures(batch)) {
    memset(batch->record.cutflow, 0, (size_t)graph->cutflow_size * sizeof(int64_t));
    memset(batch->record.tallies, 0, (size_t)graph->n_metrics * TALLY_SIZE * sizeof(int64_t));
    for (int b = 0; b < graph->n_branches; b++) compute_branch(batch, b, worker);
  }
}
