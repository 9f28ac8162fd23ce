#include "engine/run/batch.h"

#include "engine/base/own_pool.h"
#include "engine/base/system.h"

typedef struct {
  const Graph *graph;
  EventList events;
} Making;

// A batch may outlast the input that was pushed.
static EventKey copy_key(RfPool *pool, EventKey key) {
  if (!key.values) return key;
  return (EventKey){rf_copy_names(pool, key.names),
                    rf_pool_copy(pool, key.values, (size_t)key.names.count * sizeof *key.values)};
}

static void *make_batch(RfPool *pool, const void *given) {
  const Making *making = given;
  const Graph *graph = making->graph;
  const EventList events = making->events;
  const int n = (int)events.count;
  Batch *batch = NEW(pool, Batch, 1);
  *batch = (Batch){.pool = pool,
                   .n_holders = 1,
                   .graph = graph,
                   .events = events,
                   .record = {.n_events = n,
                              .events = NEW(pool, EventRecord, n),
                              .cutflow = NEW(pool, int64_t, graph->cutflow_size),
                              .tallies = NEW(pool, int64_t, graph->n_metrics * TALLY_SIZE)},
                   .branches = NEW(pool, BranchResult, graph->n_branches),
                   .unfinished = graph->n_branches};
  int64_t *counts = NEW(pool, int64_t, (size_t)n * graph->n_counts);
  Slice *outputs = NEW(pool, Slice, (size_t)n * graph->n_stored);
  for (int e = 0; e < n; e++, counts += graph->n_counts, outputs += graph->n_stored)
    batch->record.events[e] = (EventRecord){.number = events.items[e].number,
                                            .key = copy_key(pool, events.items[e].key),
                                            .input = events.items[e].input,
                                            .counts = counts,
                                            .outputs = outputs};
  if (graph->every_product) batch->products = NEW(pool, Slice, (size_t)n * graph->n_products);
  for (int b = 0; b < graph->n_branches; b++)
    batch->branches[b] =
        (BranchResult){.pool = rf_pool_new(pool), .failures = NEW(pool, const char *, n)};
  return batch;
}

Batch *batch_new(const Graph *graph, EventList events, int64_t number) {
  Batch *batch = make_in_own_pool(NULL, make_batch, &(Making){graph, events});
  batch->record.number = number;
  return batch;
}

Batch *batch_retain(Batch *batch) {
  batch->n_holders++;
  return batch;
}

void batch_release(Batch *batch) {
  if (batch && --batch->n_holders == 0) rf_pool_free(batch->pool);
}

const RfFailure *batch_failure(const Batch *batch) {
  for (int b = 0; b < batch->graph->n_branches; b++)
    if (batch->branches[b].failure.status != RF_OK) return &batch->branches[b].failure;
  return NULL;
}

size_t batch_peak(const Batch *batch) {
  size_t peak = 0;
  for (int b = 0; b < batch->graph->n_branches; b++)
    if (batch->branches[b].peak_bytes > peak) peak = batch->branches[b].peak_bytes;
  return peak;
}

void file_product(Batch *batch, const Product *product, int position, Slice rows) {
  const Graph *graph = batch->graph;
  EventRecord *event = &batch->record.events[position];
  if (product == product->node->products) event->counts[product->node->first_count] = rows.count;
  for (int s = 0; s < graph->n_stored; s++)
    if (graph->stored[s].product == product) event->outputs[s] = rows;
  if (batch->products)
    batch->products[(size_t)position * graph->n_products + product->number] = rows;
}

Span span_since(const Batch *batch, const char *name, int thread, double start) {
  return (Span){name, thread, 1e3 * (start - batch->began), 1e3 * (seconds_now() - start)};
}

void add_span(Batch *batch, int branch, Span span) {
  BranchResult *result = &batch->branches[branch];
  if (batch->options.timed) *APPEND(result->pool, result->spans, result->n_spans) = span;
}

static bool is_kept(const KeptTable *table, const EventRecord *event) {
  for (int e = 0; e < table->n_entries; e++) {
    const Node *filter = table->entries[e].when;
    if (!filter || is_accepted(filter, event)) return true;
  }
  return table->n_entries == 0;
}

static void keep_accepted_only(const Graph *graph, EventRecord *event) {
  for (int s = 0; s < graph->n_stored; s++)
    if (!is_kept(&graph->stored[s], event)) event->outputs[s].count = 0;
}

static void gather_branches(Batch *batch) {
  BatchRecord *record = &batch->record;
  for (int b = 0; b < batch->graph->n_branches; b++) {
    const BranchResult *result = &batch->branches[b];
    for (int i = 0; i < result->n_spans; i++)
      *APPEND(batch->pool, record->spans, record->n_spans) = result->spans[i];
    for (int e = 0; e < record->n_events; e++)
      if (!record->events[e].failure) record->events[e].failure = result->failures[e];
  }
  for (int e = 0; e < record->n_events; e++) keep_accepted_only(batch->graph, &record->events[e]);
}

// Processors differ in the sign and payload of the NaN that they make.
static void make_nans_canonical(RfValueType type, void *values, int32_t count) {
  float *singles = values;
  double *doubles = values;
  // Most columns have none, and are then only read.
  int32_t n_nans = 0;
  if (type == TYPE_F32)
    for (int32_t i = 0; i < count; i++) n_nans += isnan(singles[i]) != 0;
  if (n_nans)
    for (int32_t i = 0; i < count; i++) singles[i] = isnan(singles[i]) ? NAN : singles[i];
  if (type == TYPE_F64)
    for (int32_t i = 0; i < count; i++) doubles[i] = isnan(doubles[i]) ? (double)NAN : doubles[i];
}

static Hash hash_widened(RfPool *pool, Hash hash, const int64_t *values, int32_t count) {
  int32_t *narrow = NEW(pool, int32_t, count);
  bool fit = true;
  for (int32_t i = 0; i < count; i++) {
    narrow[i] = (int32_t)values[i];
    fit &= narrow[i] == values[i];
  }
  return fit ? hash_more(hash, narrow, (size_t)count * sizeof *narrow)
             : hash_more(hash, values, (size_t)count * sizeof *values);
}

static Hash hash_slice(RfPool *pool, Hash hash, Slice slice, const RfTableType *type,
                       RfColumnSet columns) {
  hash = hash_more(hash, &slice.count, sizeof slice.count);
  FOR_COLUMNS (column, type, slice.count ? columns : 0) {
    const RfColumn *about = &type->columns[column];
    char *values = slice_values(slice, column, about->size);
    make_nans_canonical(about->type, values, slice.count);
    if (about->type == TYPE_I64 && rf_has_word(type->widened, about->name))
      hash = hash_widened(pool, hash, (const int64_t *)values, slice.count);
    else
      hash = hash_more(hash, values, (size_t)slice.count * about->size);
  }
  return hash;
}

static Hash hash_node(RfPool *pool, const Node *node, const EventRecord *event,
                      const Slice *products) {
  Hash hash = {0};
  if (node->skipped) return hash;
  hash = hash_more(hash, event->counts + node->first_count,
                   (size_t)(1 + node->counters.count) * sizeof *event->counts);
  for (int p = 0; p < node->n_products; p++) {
    const Product *product = &node->products[p];
    const RfColumnSet columns = own_public_columns(product);
    if (columns)
      hash = hash_slice(pool, hash, products[product->number], product->host_type, columns);
  }
  return hash;
}

static void hash_event(Batch *batch, int position) {
  const Graph *graph = batch->graph;
  EventRecord *event = &batch->record.events[position];
  if (event->failure) return;
  for (int s = 0; s < graph->n_stored; s++) {
    const KeptTable *stored = &graph->stored[s];
    const Hash hash = hash_slice(batch->pool, event->hash, event->outputs[s],
                                 stored->product->host_type, stored->columns);
    if (!stored->product->node->module->diagnostic) event->hash = hash;
  }
  if (!batch->products) return;
  event->node_hashes = NEW(batch->pool, Hash, graph->n_nodes);
  for (int n = 0; n < graph->n_nodes; n++)
    event->node_hashes[n] = hash_node(batch->pool, graph->nodes[n], event,
                                      batch->products + (size_t)position * graph->n_products);
}

void batch_hash(Batch *batch, int n_events, int thread) {
  BatchRecord *record = &batch->record;
  if (!batch->options.hashed || batch->n_hashed >= n_events) return;
  const double start = seconds_now() - batch->hashing_s;
  while (batch->n_hashed < n_events) hash_event(batch, batch->n_hashed++);
  batch->hashing_s = seconds_now() - start;
  if (batch->options.timed && n_events == record->n_events)
    *APPEND(batch->pool, record->spans, record->n_spans) = span_since(batch, "hash", thread, start);
}

void batch_finish(Batch *batch, int thread) {
  const BatchHook database = batch->options.for_database, host = batch->options.for_host;
  gather_branches(batch);
  if (database.call || !host.call) batch_hash(batch, batch->record.n_events, thread);
  if (database.call) database.call(database.context, batch, thread);
  if (host.call) host.call(host.context, batch, thread);
}
