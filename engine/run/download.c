// Brings a piece's results to the host in one buffer, and files them by event.
#include "engine/base/system.h"
#include "engine/graph/ports.h"
#include "engine/run/piece.h"
#include "engine/run/result_columns.h"

// A pointer that is to point to this offset of the buffer.
typedef struct {
  void *pointer;
  size_t offset;
} Landing;

typedef struct {
  RfPool *pool;
  size_t bytes;
  int n_copies, n_landings;
  Copy *copies;
  Landing *landings;
} Plan;

// Asks for memory to be brought to the host, and *pointer to be pointed at it. Annotated tables
// share columns, which come only once.
static void bring(Plan *plan, const void *from, size_t bytes, void *pointer) {
  if (!from || bytes == 0) return;
  int at = 0;
  while (at < plan->n_copies && (plan->copies[at].from != from || plan->copies[at].bytes != bytes))
    at++;
  if (at == plan->n_copies) {
    *APPEND(plan->pool, plan->copies, plan->n_copies) = (Copy){from, plan->bytes, bytes};
    plan->bytes += (bytes + COPY_ALIGNMENT - 1) / COPY_ALIGNMENT * COPY_ALIGNMENT;
  }
  *APPEND(plan->pool, plan->landings, plan->n_landings) =
      (Landing){pointer, plan->copies[at].offset};
}

static RfColumnSet columns_to_bring(const Graph *graph, const Product *product) {
  RfColumnSet columns = graph->every_product ? own_public_columns(product) : 0;
  for (int s = 0; s < graph->n_stored; s++)
    if (graph->stored[s].product == product) columns |= graph->stored[s].columns;
  return columns | product->decision;
}

static bool is_stored(const Graph *graph, const Product *product) {
  for (int s = 0; s < graph->n_stored; s++)
    if (graph->stored[s].product == product) return true;
  return false;
}

static const void *with_identifiers(const Piece *piece, const Product *product,
                                    const int32_t *numbers, int32_t count) {
  const IdentifierArgs args = {numbers, product->placed_identifiers,
                               lane_keep(piece->lane, (size_t)count * sizeof(int64_t))};
  look_up_identifiers(&piece->lane->on, count, &args);
  return args.values;
}

// NULL if nothing of it is needed. A node's first output at least gives its `rows` counts.
static RfTable *bring_product(Plan *plan, Plan *staying, const Piece *piece,
                              const Product *product) {
  const Graph *graph = piece->batch->graph;
  const RfTable *table = &piece->products[product->number];
  const RfColumnSet columns = columns_to_bring(graph, product);
  if (!columns && product != product->node->products && !is_stored(graph, product)) return NULL;
  RfTable *host = NEW(result_of(piece)->pool, RfTable, 1);
  host->rows = (Rows){table->rows.count, piece->events.count, NULL};
  bring(plan, table->rows.offsets, ((size_t)piece->events.count + 1) * sizeof(int32_t),
        &host->rows.offsets);
  const RfTableType *type = product->type;
  FOR_COLUMNS (column, type, table->rows.count ? columns : 0) {
    if (!table->columns[column] || !table->rows.offsets)
      rf_fail(RF_FAILED, "%s did not write %s.%s", product->node->name, type->name,
              type->columns[column].name);
    const void *values = table->columns[column];
    const size_t size = product->host_type->columns[column].size;
    if (size != type->columns[column].size)
      values = with_identifiers(piece, product, values, table->rows.count);
    const bool stays = piece->batch->options.stays_on_gpu && !has_column(product->decision, column);
    bring(stays ? staying : plan, values, (size_t)table->rows.count * size, &host->columns[column]);
  }
  return host;
}

static void land(const Plan *plan, const char *buffer) {
  for (int i = 0; i < plan->n_landings; i++) {
    const char *landed = buffer + plan->landings[i].offset;
    memcpy(plan->landings[i].pointer, &landed, sizeof landed);
  }
}

// The arena goes on to the next batch, so even what stays on the GPU is copied.
static void keep_on_gpu(const Plan *plan, const Piece *piece) {
  const Machine *machine = piece->lane->machine;
  char *buffer =
      take_buffer(result_of(piece)->pool, machine->buffers, BUFFER_ON_DEVICE, plan->bytes);
  machine->backend.download(piece->lane->stream, buffer, plan->bytes, plan->copies, plan->n_copies,
                            buffer);
  land(plan, buffer);
}

static void carry_out(const Plan *plan, Piece *piece) {
  Lane *lane = piece->lane;
  const Backend *backend = &lane->machine->backend;
  BranchResult *result = result_of(piece);
  void *scratch = lane_scratch(lane, backend->download_scratch(plan->bytes));
  char *buffer = take_buffer(result->pool, lane->machine->buffers, BUFFER_PINNED, plan->bytes);
  backend->download(lane->stream, buffer, plan->bytes, plan->copies, plan->n_copies, scratch);
  if (piece->batch->options.timed) backend->mark(lane->stream, piece->steps.count, NULL);
  backend->wait(lane->stream);
  piece->finished = seconds_now();
  lane_check(lane, "a batch's kernels");
  result->download_bytes += plan->bytes;
  land(plan, buffer);
}

static Slice slice_of(const RfTable *table, int event) {
  if (!table || !table->rows.offsets) return (Slice){0};
  const int32_t *offsets = table->rows.offsets;
  return (Slice){table, offsets[event], offsets[event + 1] - offsets[event]};
}

static bool accepts(const Product *product, const RfTable *table, int event) {
  const Slice row = slice_of(table, event);
  if (row.count != 1)
    reject_module(product->node, product->type->name, "a decision needs one row for each event");
  return ((const uint8_t *)
              table->columns[rf_find_column(product->type, product->port->decision)])[row.first];
}

static void add_sums(int64_t *to, const int64_t *from, int first, int count) {
  for (int i = first; i < first + count; i++) to[i] += from[i];
}

static void file_node(const Piece *piece, const Node *node, RfTable *const *tables,
                      const int64_t *sums) {
  Batch *batch = piece->batch;
  const int64_t *counters = sums + counters_at(piece, node);
  for (int e = 0; e < piece->events.count; e++) {
    const int position = piece->events.positions[e];
    int64_t *counts = batch->record.events[position].counts;
    for (int c = 0; c < node->counters.count - is_filter(node); c++)
      counts[node->first_count + 1 + c] = *counters++;
    if (is_filter(node))
      counts[decision_count(node)] = accepts(node->decision, tables[node->decision->number], e);
    for (const Product *made = node->products; made < node->products + node->n_products; made++)
      file_product(batch, made, position, slice_of(tables[made->number], e));
  }
  add_sums(batch->record.cutflow, sums + piece->cutflow_at, node->cutflow.first,
           node->cutflow.n_keys * (node->cutflow.n_cuts + 1));
  add_sums(batch->record.tallies, sums + piece->tallies_at, node->first_metric * TALLY_SIZE,
           node->n_metrics * TALLY_SIZE);
}

void download_piece(Piece *piece) {
  const Graph *graph = piece->batch->graph;
  Plan plan = {.pool = piece->pool}, staying = plan;
  RfTable **tables = NEW(piece->pool, RfTable *, graph->n_products);
  const int64_t **sums = NEW(piece->pool, const int64_t *, 1);
  bring(&plan, piece->sums, piece->n_sums * sizeof *piece->sums, sums);
  FOR_OWN_NODES (node, piece->stage)
    for (const Product *made = node->products; made < node->products + node->n_products; made++)
      tables[made->number] = bring_product(&plan, &staying, piece, made);
  if (staying.n_copies) keep_on_gpu(&staying, piece);
  carry_out(&plan, piece);
  FOR_OWN_NODES (node, piece->stage) file_node(piece, node, tables, *sums);
}
