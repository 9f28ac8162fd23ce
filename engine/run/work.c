#include "engine/run/work.h"

static NodeWork *at(RfWork *work) { return (NodeWork *)work; }
static const Backend *backend_of(RfWork *work) { return &at(work)->lane->machine->backend; }

bool rf_work_input(RfWork *work, int input, void *view) {
  static const RfTable absent;
  const Wire *wire = &at(work)->node->wires[input];
  const RfTable *table = wire->from ? &at(work)->products[wire->from->number] : &absent;
  if (wire->port->type)
    rf_table_to_view(table, wire->port->type, view);
  else
    *(RfTable *)view = *table;
  return wire->from != NULL;
}

bool rf_work_wants(RfWork *work, int output) { return at(work)->node->products[output].read; }

static void publish(RfWork *work, const Product *product, RfTable *table, void *view) {
  const RfTableType *type = product->port->type;
  const RfColumnSet unwanted = rf_column_set(type, product->port->on_demand) & ~product->wanted;
  FOR_COLUMNS (column, type, product->own & ~unwanted) {
    if (!table->columns[column])
      table->columns[column] = rf_work_keep(work, table->rows.count, type->columns[column].size);
  }
  table->rows.n_events = work->n_events;
  rf_table_to_view(table, type, view);
}

void rf_work_output(RfWork *work, int output, void *view) {
  const Product *product = &at(work)->node->products[output];
  RfTable *table = &at(work)->products[product->number];
  rf_table_from_view(table, product->port->type, view);
  publish(work, product, table, view);
}

void rf_work_annotate(RfWork *work, int output, void *view) {
  const Product *product = &at(work)->node->products[output];
  RfTable *table = &at(work)->products[product->number];
  if (product->annotated) *table = at(work)->products[product->annotated->number];
  FOR_COLUMNS (column, product->port->type, product->own) table->columns[column] = NULL;
  publish(work, product, table, view);
}

static size_t bytes_of(RfWork *work, int64_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)1 << 56)
    rf_fail(STATUS_TOO_MUCH_WORK, "%s: too many values to hold (%lld)", at(work)->node->name,
            (long long)count);
  return bytes;
}

void *rf_work_scratch(RfWork *work, int64_t count, size_t size) {
  return lane_scratch(at(work)->lane, bytes_of(work, count, size));
}

void *rf_work_keep(RfWork *work, int64_t count, size_t size) {
  return lane_keep(at(work)->lane, bytes_of(work, count, size));
}

void rf_work_fill(RfWork *work, void *memory, int byte, size_t bytes) {
  if (bytes) backend_of(work)->fill(at(work)->lane->stream, memory, byte, bytes);
}

void rf_work_scan(RfWork *work, int32_t *counts, int32_t n) {
  backend_of(work)->scan(at(work)->lane->stream, counts, n, NULL);
}

int32_t rf_work_total(RfWork *work, int32_t *counts, int32_t n) {
  int32_t total = 0;
  backend_of(work)->scan(at(work)->lane->stream, counts, n, &total);
  lane_check(at(work)->lane, at(work)->node->name);
  return rf_work_count(work, total);
}

void rf_work_read(RfWork *work, void *host, const void *memory, size_t bytes) {
  if (bytes) backend_of(work)->read(at(work)->lane->stream, host, memory, bytes);
  lane_check(at(work)->lane, at(work)->node->name);
}

int32_t rf_work_count(RfWork *work, int64_t count) {
  if (count < 0 || count >= INT32_MAX)
    rf_fail(STATUS_TOO_MUCH_WORK, "%s: more than 2^31 rows or candidates", at(work)->node->name);
  return (int32_t)count;
}

bool rf_work_allows(RfWork *work, int64_t candidates) {
  return candidates <= at(work)->node->graph->work_limit;
}

void rf_work_limit(RfWork *work, int64_t candidates, const char *what) {
  const Node *node = at(work)->node;
  if (!rf_work_allows(work, candidates))
    rf_fail(STATUS_TOO_MUCH_WORK, "%s: %lld %s exceed the pipeline's work_limit of %lld",
            node->name, (long long)candidates, what, (long long)node->graph->work_limit);
}
