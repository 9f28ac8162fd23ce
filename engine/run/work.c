#include "engine/run/work.h"

#include "engine/graph/ports.h"
#include "engine/run/result_columns.h"

static NodeWork *at(RfWork *work) { return (NodeWork *)work; }
static const Backend *backend_of(RfWork *work) { return &at(work)->lane->machine->backend; }

static void check_kernels(const NodeWork *at) { lane_check(at->lane, at->node->name); }

static RfTable *table_of(RfWork *work, const Product *product) {
  return &at(work)->products[product->number];
}

static const RfTable *input_table(RfWork *work, const Wire *wire) {
  static const RfTable absent;
  return wire->from ? table_of(work, wire->from) : &absent;
}

// The view gets only the visible columns, so that reading another shows at once.
static void fill_view(RfViewAt view, const RfTable *table, const int *bound, RfColumnSet visible) {
  *view_rows(view) = table->rows;
  for (int i = 0; i < view.view->n_columns; i++)
    set_view_column(
        view, i,
        bound && bound[i] >= 0 && has_column(visible, bound[i]) ? table->columns[bound[i]] : NULL);
}

bool rf_work_input(RfWork *work, int input, RfViewAt view) {
  const Wire *wire = input_of(at(work)->node, input);
  expect_view(at(work)->node, wire->port->name, wire->port->view, view);
  fill_view(view, input_table(work, wire), wire->bound, wire->needs);
  return wire->from != NULL;
}

Rows rf_work_rows(RfWork *work, int input) {
  return input_table(work, input_of(at(work)->node, input))->rows;
}

// The column of this name among a few, or -1.
static int column_among(const RfTableType *type, RfColumnSet columns, const char *name) {
  FOR_COLUMNS (column, type, columns)
    if (rf_same_text(type->columns[column].name, name)) return column;
  return -1;
}

const void *rf_work_column(RfWork *work, int input, const char *name) {
  const Wire *wire = input_of(at(work)->node, input);
  if (!wire->from) return NULL;
  const int column = column_among(wire->from->type, wire->needs, name);
  if (column < 0)
    reject_module(at(work)->node, wire->port->name,
                  "it reads the column '%s', which it did not ask for with rf_setup_need()", name);
  return input_table(work, wire)->columns[column];
}

// Host memory that stays until the piece is done, and that the back end copies without waiting.
static void *staging(RfWork *work, size_t size) {
  const Machine *machine = at(work)->lane->machine;
  return take_buffer(at(work)->piece->pool, machine->buffers, BUFFER_PINNED,
                     (size_t)work->n_events * size);
}

static const void *uploaded(RfWork *work, const void *staged, size_t size) {
  void *memory = rf_work_scratch(work, work->n_events, size);
  backend_of(work)->upload(at(work)->lane->stream, memory, staged, (size_t)work->n_events * size);
  return memory;
}

static const EventRecord *event_at(RfWork *work, int event) {
  const Piece *piece = at(work)->piece;
  return &piece->batch->record.events[piece->events.positions[event]];
}

const uint8_t *rf_work_accepted(RfWork *work, int filter) {
  const Node *node = at(work)->node;
  if (filter < 0 || filter >= node->n_operands)
    reject_module(node, NULL, "rf_setup_read_filter() gave no number %d", filter);
  uint8_t *accepted = staging(work, sizeof *accepted);
  for (int e = 0; e < work->n_events; e++)
    accepted[e] = is_accepted(node->operands[filter].filter, event_at(work, e));
  return uploaded(work, accepted, sizeof *accepted);
}

const int64_t *rf_work_event_numbers(RfWork *work) {
  int64_t *numbers = staging(work, sizeof *numbers);
  for (int e = 0; e < work->n_events; e++) numbers[e] = event_at(work, e)->number;
  return uploaded(work, numbers, sizeof *numbers);
}

bool rf_work_wants(RfWork *work, int output) { return output_of(at(work)->node, output)->read; }

static uint64_t output_bit(const Product *product) {
  return (uint64_t)1 << (product - product->node->products);
}

static void allocate_columns(RfWork *work, const Product *product, RfColumnSet columns) {
  RfTable *table = table_of(work, product);
  FOR_COLUMNS (column, product->type, columns) {
    if (!table->columns[column])
      table->columns[column] =
          rf_work_keep(work, table->rows.count, product->type->columns[column].size);
  }
}

static const Product *checked_output(RfWork *work, int output, RfViewAt view, bool annotates) {
  const Node *node = at(work)->node;
  const Product *product = output_of(node, output);
  expect_view(node, product->type->name, product->port->view, view);
  if (annotates != product->port->annotates)
    reject_module(node, product->type->name, "publish it with %s()",
                  annotates ? "rf_work_output" : "rf_work_annotate");
  return product;
}

static void publish(RfWork *work, const Product *product, RfViewAt view) {
  RfTable *table = table_of(work, product);
  const RfColumnSet unwanted = product->on_demand & ~product->wanted;
  allocate_columns(work, product, product->own & ~unwanted & ~product->added);
  table->rows.n_events = work->n_events;
  at(work)->published |= output_bit(product);
  fill_view(view, table, product->bound,
            product->own | (product->input ? product->passed & product->input->needs : 0));
}

void rf_work_output(RfWork *work, int output, RfViewAt view) {
  const Product *product = checked_output(work, output, view, false);
  RfTable *table = table_of(work, product);
  table->rows = *view_rows(view);
  for (int i = 0; i < view.view->n_columns; i++)
    if (product->bound[i] >= 0 && has_column(product->own, product->bound[i]))
      table->columns[product->bound[i]] = view_column(view, i);
  publish(work, product, view);
}

void rf_work_annotate(RfWork *work, int output, RfViewAt view) {
  publish(work, checked_output(work, output, view, true), view);
}

void rf_work_select(RfWork *work, int output, Rows rows, const int32_t *input_rows) {
  const Product *product = output_of(at(work)->node, output);
  if (!product->selected) reject_module(at(work)->node, product->type->name, "it does not select");
  const RfTable *from = input_table(work, product->selected);
  RfTable *table = table_of(work, product);
  table->rows = rows;
  allocate_columns(work, product, product->own & product->wanted);
  at(work)->published |= output_bit(product);
  _Static_assert((int)MAX_SELECTED_COLUMNS == (int)MAX_COLUMNS, "kernels do not see table.h");
  SelectionArgs args = {.from = from->rows, .to = rows, .rows = input_rows};
  FOR_COLUMNS (column, product->type, product->own & product->wanted) {
    args.columns[args.n_columns].to = table->columns[column];
    args.columns[args.n_columns].from = from->columns[column];
    args.columns[args.n_columns++].size = (int32_t)product->type->columns[column].size;
  }
  const int32_t n_parts = rows.count ? (rows.count - 1) / SELECTED_AT_ONCE + 1 : 0;
  copy_selected(work->on, n_parts * args.n_columns, &args);
}

void *rf_work_added_column(RfWork *work, int output, const char *name) {
  const Product *product = output_of(at(work)->node, output);
  const int column = column_among(product->type, product->added, name);
  if (column < 0)
    reject_module(at(work)->node, product->type->name,
                  "it writes the column '%s', which it did not add with rf_setup_add_column()",
                  name);
  if (!product->port->annotates && !(at(work)->published & output_bit(product)))
    reject_module(at(work)->node, product->type->name, "publish the table before its column '%s'",
                  name);
  allocate_columns(work, product, column_bit(column));
  return table_of(work, product)->columns[column];
}

static void expect_published(NodeWork *at, const Product *product) {
  const RfTable *table = &at->products[product->number];
  const RfColumnSet wanted = product->own & product->wanted;
  const bool due = product->annotated ? (wanted & ~product->added) != 0 : product->read;
  if (due && !product->omitted && !(at->published & output_bit(product)))
    reject_module(at->node, product->type->name, "run() did not publish it");
  FOR_COLUMNS (column, product->type, wanted & product->added)
    if (!table->columns[column])
      reject_module(at->node, product->type->name, "run() did not write its column '%s'",
                    product->type->columns[column].name);
}

void run_module(NodeWork *at) {
  const Node *node = at->node;
  for (const Product *product = node->products; product < node->products + node->n_products;
       product++) {
    if (!product->annotated) continue;
    RfTable *table = &at->products[product->number];
    *table = at->products[product->annotated->number];
    FOR_COLUMNS (column, product->type, product->own) table->columns[column] = NULL;
  }
  node->module->run(&at->work);
  check_kernels(at);
  for (int p = 0; p < node->n_products; p++) expect_published(at, &node->products[p]);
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

void *rf_work_zeroed(RfWork *work, int64_t count, size_t size) {
  void *memory = rf_work_scratch(work, count, size);
  rf_work_fill(work, memory, 0, (size_t)count * size);
  return memory;
}

void rf_work_scan(RfWork *work, int32_t *counts, int32_t n) {
  backend_of(work)->scan(at(work)->lane->stream, counts, n, NULL);
}

int32_t rf_work_total(RfWork *work, int32_t *counts, int32_t n) {
  int32_t total = 0;
  backend_of(work)->scan(at(work)->lane->stream, counts, n, &total);
  check_kernels(at(work));
  return rf_work_count(work, total);
}

void rf_work_read(RfWork *work, void *host, const void *memory, size_t bytes) {
  if (bytes) backend_of(work)->read(at(work)->lane->stream, host, memory, bytes);
  check_kernels(at(work));
}

int32_t rf_work_count(RfWork *work, int64_t count) {
  if (count < 0 || count >= INT32_MAX)
    rf_fail(STATUS_TOO_MUCH_WORK, "%s: more than 2^31 rows or candidates", at(work)->node->name);
  return (int32_t)count;
}

int64_t rf_work_allowance(RfWork *work) { return at(work)->node->graph->work_limit; }

bool rf_work_allows(RfWork *work, int64_t candidates) {
  return candidates <= rf_work_allowance(work);
}

void rf_work_limit(RfWork *work, int64_t candidates, const char *what) {
  const Node *node = at(work)->node;
  if (!rf_work_allows(work, candidates))
    rf_fail(STATUS_TOO_MUCH_WORK, "%s: %lld %s exceed the pipeline's work_limit of %lld",
            node->name, (long long)candidates, what, (long long)node->graph->work_limit);
}
