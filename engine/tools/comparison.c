#include "engine/tools/comparison.h"

// Events are compared so many at a time, since all the reference's tables are held meanwhile.
enum { EVENTS_AT_A_TIME = 256 };

typedef struct {
  const char *failure;
  int64_t *counts;
  RfTable *products;
} ExpectedEvent;

typedef struct {
  int64_t *cutflow, *tallies;
} Sums;

typedef struct {
  RfPool *pool;
  const char *sides; // for messages: which is first and which second
  int n_seen;
  ExpectedEvent *events;
  Sums sums;
  int64_t n_values;
} Check;

static void add_sums(Check *check, const Batch *batch) {
  for (int i = 0; i < batch->graph->cutflow_size; i++)
    check->sums.cutflow[i] += batch->record.cutflow[i];
  for (int i = 0; i < batch->graph->n_metrics * TALLY_SIZE; i++)
    check->sums.tallies[i] += batch->record.tallies[i];
}

static void remember_product(Check *check, const Product *product, Slice slice, RfTable *copy) {
  const RfTableType *type = product->host_type;
  copy->rows.count = slice.count;
  FOR_COLUMNS (column, type, slice.count ? own_public_columns(product) : 0) {
    copy->columns[column] =
        rf_pool_copy(check->pool, slice_values(slice, column, type->columns[column].size),
                     (size_t)slice.count * type->columns[column].size);
    check->n_values += slice.count;
  }
}

static bool remember_batch(void *context, Batch *batch) {
  Check *check = context;
  const Graph *graph = batch->graph;
  for (int e = 0; e < batch->record.n_events; e++) {
    const EventRecord *event = &batch->record.events[e];
    ExpectedEvent *expected = &check->events[check->n_seen++];
    *expected = (ExpectedEvent){
        rf_copy_text(check->pool, event->failure),
        rf_pool_copy(check->pool, event->counts, (size_t)graph->n_counts * sizeof *event->counts),
        NEW(check->pool, RfTable, graph->n_products)};
    const Slice *slices = batch->products + (size_t)e * graph->n_products;
    for (int n = 0; n < graph->n_nodes; n++)
      for (int p = 0; p < graph->nodes[n]->n_products; p++) {
        const Product *product = &graph->nodes[n]->products[p];
        remember_product(check, product, slices[product->number],
                         &expected->products[product->number]);
      }
  }
  add_sums(check, batch);
  return true;
}

static _Noreturn void differ(const Check *check, const char *where, double expected, double found) {
  rf_fail(RF_FAILED, "they differ at %s: %.17g against %.17g (%s)", where, expected, found,
          check->sides);
}

static void compare_product(const Check *check, const Product *product, long long event,
                            const RfTable *expected, Slice found) {
  const RfTableType *type = product->host_type;
  const char *node = product->node->name;
  if (!own_public_columns(product)) return;
  if (found.count != expected->rows.count)
    differ(check,
           rf_text(check->pool, "node %s, event %lld, the rows of %s", node, event, type->name),
           expected->rows.count, found.count);
  FOR_COLUMNS (column, type, found.count ? own_public_columns(product) : 0) {
    const RfColumn *about = &type->columns[column];
    const char *ours = expected->columns[column],
               *theirs = slice_values(found, column, about->size);
    if (memcmp(ours, theirs, (size_t)found.count * about->size) == 0) continue;
    size_t byte = 0;
    while (ours[byte] == theirs[byte]) byte++;
    const int64_t row = (int64_t)(byte / about->size);
    differ(check,
           rf_text(check->pool, "node %s, event %lld, %s.%s, row %lld", node, event, type->name,
                   about->name, (long long)row),
           rf_real_at(about->type, ours, row), rf_real_at(about->type, theirs, row));
  }
}

static void compare_node(const Check *check, const Node *node, const ExpectedEvent *expected,
                         const EventRecord *event, const Slice *slices) {
  for (int p = 0; p < node->n_products; p++) {
    const Product *product = &node->products[p];
    compare_product(check, product, event->number, &expected->products[product->number],
                    slices[product->number]);
  }
  for (int c = 0; c <= node->counters.count; c++) {
    const int at = node->first_count + c;
    if (expected->counts[at] != event->counts[at])
      differ(check,
             rf_text(check->pool, "node %s, event %lld, the count %s", node->name,
                     (long long)event->number, c ? node->counters.items[c - 1] : "rows"),
             (double)expected->counts[at], (double)event->counts[at]);
  }
}

static bool compare_batch(void *context, Batch *batch) {
  Check *check = context;
  const Graph *graph = batch->graph;
  for (int e = 0; e < batch->record.n_events; e++) {
    const EventRecord *event = &batch->record.events[e];
    const ExpectedEvent *expected = &check->events[check->n_seen++];
    if (!event->failure != !expected->failure)
      rf_fail(RF_FAILED, "they differ at event %lld: %s against %s (%s)", (long long)event->number,
              expected->failure ? expected->failure : "done",
              event->failure ? event->failure : "done", check->sides);
    for (int n = 0; n < graph->n_nodes && !event->failure; n++)
      if (!graph->nodes[n]->skipped)
        compare_node(check, graph->nodes[n], expected, event,
                     batch->products + (size_t)e * graph->n_products);
  }
  add_sums(check, batch);
  return true;
}

static void compare_sums(const Check *check, const Node *node, Sums expected) {
  const CutflowRecord *cutflow = &node->cutflow;
  for (int i = 0; i < cutflow->n_keys * (cutflow->n_cuts + 1); i++) {
    const int at = cutflow->first + i, key = i / (cutflow->n_cuts + 1),
              cut = i % (cutflow->n_cuts + 1);
    if (expected.cutflow[at] != check->sums.cutflow[at])
      differ(check,
             rf_text(check->pool, "node %s, cutflow '%s', %s", node->name,
                     cutflow->keys ? cutflow->keys[key] : "",
                     cut < cutflow->n_cuts ? cutflow->cuts[cut] : "those that pass"),
             (double)expected.cutflow[at], (double)check->sums.cutflow[at]);
  }
  for (int i = 0; i < node->n_metrics * TALLY_SIZE; i++) {
    const int at = node->first_metric * TALLY_SIZE + i;
    if (expected.tallies[at] != check->sums.tallies[at])
      differ(check,
             rf_text(check->pool, "node %s, metric %s", node->name,
                     node->metrics[i / TALLY_SIZE].name),
             (double)expected.tallies[at], (double)check->sums.tallies[at]);
  }
}

static void run_side(Check *check, const Session *session, int64_t first, int64_t count,
                     int batch_size, bool (*deliver)(void *, Batch *)) {
  const Graph *graph = session->graph;
  check->n_seen = 0;
  check->sums = (Sums){NEW(check->pool, int64_t, graph->cutflow_size),
                       NEW(check->pool, int64_t, graph->n_metrics * TALLY_SIZE)};
  run_job(check->pool, session,
          (JobPlan){graph, batch_size,
                    .batches = {.cutflow = session->options.cutflow, .hashed = true}},
          (EventList){count, session->feeds->events.items + first}, NULL, deliver, check);
}

int64_t compare_sessions(RfPool *pool, const Comparison *comparison) {
  const Session *reference = comparison->reference, *tested = comparison->tested;
  const int64_t n_events = reference->feeds->events.count;
  int64_t n_values = 0;
  for (int64_t first = 0; first < n_events; first += EVENTS_AT_A_TIME) {
    const int64_t count = n_events - first < EVENTS_AT_A_TIME ? n_events - first : EVENTS_AT_A_TIME;
    Check check = {.pool = rf_pool_new(pool)};
    check.events = NEW(check.pool, ExpectedEvent, count);
    run_side(&check, reference, first, count, 1, remember_batch);
    const Sums expected = check.sums;
    for (int i = 0; i < comparison->n_sizes; i++) {
      check.sides =
          rf_text(check.pool, "%s against %s in batches of %d", reference->machine->backend.device,
                  tested->machine->backend.device, comparison->batch_sizes[i]);
      run_side(&check, tested, first, count, comparison->batch_sizes[i], compare_batch);
      for (int n = 0; n < tested->graph->n_nodes; n++)
        if (!tested->graph->nodes[n]->skipped)
          compare_sums(&check, tested->graph->nodes[n], expected);
    }
    n_values += check.n_values;
    rf_pool_free(check.pool);
  }
  return n_values;
}
