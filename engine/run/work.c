#include "engine/run/work.h"

static NodeWork *at(Work *work) { return (NodeWork *)work; }
static const Backend *backend_of(Work *work) { return &at(work)->lane->machine->backend; }

bool work_input(Work *work, int input, void *view) {
  static const Table absent;
  const Wire *wire = &at(work)->node->wires[input];
  const Table *table = wire->from ? &at(work)->products[wire->from->number] : &absent;
  if (wire->port->type)
    table_to_view(table, wire->port->type, view);
  else
    *(Table *)view = *table;
  return wire->from != NULL;
}

bool work_wants(Work *work, int output) { return at(work)->node->products[output].read; }

static void publish(Work *work, const Product *product, Table *table, void *view) {
  const TableType *type = product->port->type;
  const ColumnSet unwanted = column_set(type, product->port->on_demand) & ~product->wanted;
  FOR_COLUMNS (column, type, product->own & ~unwanted) {
    if (!table->columns[column])
      table->columns[column] = work_keep(work, table->rows.count, type->columns[column].size);
  }
  table->rows.n_events = work->n_events;
  table_to_view(table, type, view);
}

void work_output(Work *work, int output, void *view) {
  const Product *product = &at(work)->node->products[output];
  Table *table = &at(work)->products[product->number];
  table_from_view(table, product->port->type, view);
  publish(work, product, table, view);
}

void work_annotate(Work *work, int output, void *view) {
  const Product *product = &at(work)->node->products[output];
  Table *table = &at(work)->products[product->number];
  if (product->annotated) *table = at(work)->products[product->annotated->number];
  FOR_COLUMNS (column, product->port->type, product->own) table->columns[column] = NULL;
  publish(work, product, table, view);
}

static size_t bytes_of(Work *work, int64_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) || bytes > (size_t)1 << 56)
    fail(STATUS_TOO_MUCH_WORK, "%s: too many values to hold (%lld)", at(work)->node->name,
         (long long)count);
  return bytes;
}

void *work_scratch(Work *work, int64_t count, size_t size) {
  return lane_scratch(at(work)->lane, bytes_of(work, count, size));
}

void *work_keep(Work *work, int64_t count, size_t size) {
  return lane_keep(at(work)->lane, bytes_of(work, count, size));
}

void work_fill(Work *work, void *memory, int byte, size_t bytes) {
  if (bytes) backend_of(work)->fill(at(work)->lane->stream, memory, byte, bytes);
}

void work_scan(Work *work, int32_t *counts, int32_t n) {
  backend_of(work)->scan(at(work)->lane->stream, counts, n, NULL);
}

int32_t work_total(Work *work, int32_t *counts, int32_t n) {
  int32_t total = 0;
  backend_of(work)->scan(at(work)->lane->stream, counts, n, &total);
  lane_check(at(work)->lane, at(work)->node->name);
  return work_count(work, total);
}

void work_read(Work *work, void *host, const void *memory, size_t bytes) {
  if (bytes) backend_of(work)->read(at(work)->lane->stream, host, memory, bytes);
  lane_check(at(work)->lane, at(work)->node->name);
}

int32_t work_count(Work *work, int64_t count) {
  if (count < 0 || count >= INT32_MAX)
    fail(STATUS_TOO_MUCH_WORK, "%s: more than 2^31 rows or candidates", at(work)->node->name);
  return (int32_t)count;
}

bool work_allows(Work *work, int64_t candidates) {
  return candidates <= at(work)->node->graph->work_limit;
}

void work_limit(Work *work, int64_t candidates, const char *what) {
  const Node *node = at(work)->node;
  if (!work_allows(work, candidates))
    fail(STATUS_TOO_MUCH_WORK, "%s: %lld %s exceed the pipeline's work_limit of %lld", node->name,
         (long long)candidates, what, (long long)node->graph->work_limit);
}
