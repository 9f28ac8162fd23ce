#include "engine/graph/ports.h"

#include <strings.h>

void reject_module(const Node *node, const char *port, const char *format, ...) {
  char cause[sizeof(RfFailure){0}.message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  rf_fail(RF_FAILED, "%s (module %s)%s%s: %s", node->name, node->module->name,
          port ? ", port " : "", port ? port : "", cause);
}

Node *setting_up(RfSetup *setup, const char *function) {
  Node *node = (Node *)setup;
  if (node->graph->phase == RUNNING)
    reject_module(node, NULL, "%s() cannot be called once events flow", function);
  return node;
}

Node *preparing(RfSetup *setup, const char *function) {
  Node *node = setting_up(setup, function);
  if (node->graph->phase != PREPARING)
    reject_module(node, NULL, "%s() belongs in prepare(): configure() has no input or back end",
                  function);
  return node;
}

Wire *input_of(const Node *node, int input) {
  if (input < 0 || input >= node->n_wires)
    reject_module(node, NULL, "there is no input port %d: it has %d, numbered from 0", input,
                  node->n_wires);
  return &node->wires[input];
}

Product *output_of(const Node *node, int output) {
  if (output < 0 || output >= node->n_products)
    reject_module(node, NULL, "there is no output port %d: it has %d, numbered from 0", output,
                  node->n_products);
  return &node->products[output];
}

// Each file that includes a view has a copy of its description.
void expect_view(const Node *node, const char *port, const RfView *declared, RfViewAt given) {
  const RfView *view = given.view;
  if (view != declared && !(declared && view->n_columns == declared->n_columns &&
                            rf_same_text(view->name, declared->name)))
    reject_module(node, port, "its view is %s, not %s", declared ? declared->name : "not declared",
                  view->name);
}

void expect_file_view(const Node *node, const RfFileTable *table, RfViewAt given) {
  for (int i = 0; i < given.view->n_columns; i++)
    if (rf_bind_column(table->type, &given.view->columns[i]) < 0)
      reject_module(node, NULL,
                    "the view %s does not fit the table %s, which has no column %s of that type",
                    given.view->name, table->name, given.view->columns[i].name);
}

static const char *type_name(RfPool *pool, const RfColumn *column) {
  static const char *const names[] = {
      [TYPE_I8] = "int8_t",    [TYPE_U8] = "uint8_t",   [TYPE_I16] = "int16_t",
      [TYPE_U16] = "uint16_t", [TYPE_I32] = "int32_t",  [TYPE_U32] = "uint32_t",
      [TYPE_I64] = "int64_t",  [TYPE_U64] = "uint64_t", [TYPE_F32] = "float",
      [TYPE_F64] = "double"};
  return column->type == TYPE_OPAQUE ? rf_text(pool, "a struct of %zu bytes", column->size)
                                     : names[column->type];
}

// -1 if the table has no column of this name.
static int bound_column(const Node *node, const char *port, const RfTableType *type,
                        const RfColumn *listed) {
  RfPool *pool = node->graph->pool;
  const int column = rf_find_column(type, listed->name);
  if (column >= 0 && rf_bind_column(type, listed) < 0)
    reject_module(node, port, "%s.%s is %s, but the view has it as %s", type->name, listed->name,
                  type_name(pool, &type->columns[column]), type_name(pool, listed));
  return column;
}

void need_column(const Node *node, Wire *wire, const char *name) {
  const int column = rf_find_column(wire->from->type, name);
  RfPool *pool = node->graph->pool;
  if (column >= 0)
    wire->needs |= column_bit(column);
  else if (rf_find_name(wire->unknown, name) < 0)
    rf_add_name(pool, &wire->unknown, rf_text(pool, "%s", name));
}

void bind_input(const Node *node, Wire *wire) {
  const RfInput *port = wire->port;
  if (!wire->from || !port->view) return;
  wire->bound = NEW(node->graph->pool, int, port->view->n_columns);
  for (int i = 0; i < port->view->n_columns; i++) {
    const RfColumn *listed = &port->view->columns[i];
    wire->bound[i] = bound_column(node, port->name, wire->from->type, listed);
    if (!rf_has_word(port->if_present, listed->name)) {
      if (!rf_has_word(port->on_request, listed->name)) need_column(node, wire, listed->name);
    } else if (wire->bound[i] >= 0) {
      wire->if_present |= column_bit(wire->bound[i]);
    }
  }
}

void append_column(RfPool *pool, RfTableType *type, RfColumn column) {
  RfColumn *columns = NEW(pool, RfColumn, type->n_columns + 1);
  for (int i = 0; i < type->n_columns; i++) columns[i] = type->columns[i];
  columns[type->n_columns++] = column;
  type->columns = columns;
}

// As in SQL, case does not tell names apart.
const char *why_not_added(const RfTableType *type, const char *name) {
  if (!is_identifier(name)) return "use a letter, then letters, digits and _";
  if (is_reserved_column(type, name)) return "the database has that name for its own use";
  for (int i = 0; i < type->n_columns; i++)
    if (strcasecmp(name, type->columns[i].name) == 0) return "it has one of that name already";
  return type->n_columns == MAX_COLUMNS ? "a table has at most 128 columns" : NULL;
}

void add_column(Product *product, RfColumn column) {
  const Node *node = product->node;
  RfPool *pool = node->graph->pool;
  RfTableType *type = product->type;
  const char *cause = why_not_added(type, column.name);
  if (cause)
    rf_fail(RF_USAGE, "%s: %s (module %s): cannot add the column '%.80s' to %s: %s", node->place,
            node->name, node->module->name, column.name, type->name, cause);
  if (!column.meaning)
    reject_module(
        node, type->name,
        "the table has no column '%s', and a new one needs a unit and a meaning; %s", column.name,
        rf_suggest(pool, column.name, rf_column_names(pool, type, rf_column_set(type, "*"))));
  product->own |= column_bit(type->n_columns);
  append_column(pool, type, column);
}

static const Wire *annotated_input(const Product *product) {
  const int input = annotated_port(product->node->module, product->port);
  return input < 0 ? NULL : &product->node->wires[input];
}

// Rows that were known by their numbers keep those, as a column.
static void bind_selection(Product *product) {
  RfPool *pool = product->node->graph->pool;
  product->selected = &product->node->wires[0];
  const Product *from = product->selected->from;
  RfTableType *type = product->type = rf_pool_copy(pool, from->type, sizeof *type);
  product->n_catalogued = from->n_catalogued;
  product->on_demand = ~(RfColumnSet)0;
  if (type->key && !type->row_name) return;
  type->key = type->row_name ? type->row_name : "row";
  type->row_name = NULL;
  add_column(product, row_number_column(type->key));
}

RfColumn row_number_column(const char *name) {
  return (RfColumn){name, TYPE_I32, sizeof(int32_t), "",
                    "Number of the row within its event as it first was, from 0"};
}

void bind_output(Product *product) {
  if (product->port->selects) {
    bind_selection(product);
    return;
  }
  const Node *node = product->node;
  RfPool *pool = node->graph->pool;
  const RfOutput *port = product->port;
  const Wire *input = product->input = annotated_input(product);
  const Product *from = input ? input->from : NULL;
  RfTableType *type = product->type =
      rf_pool_copy(pool, from ? from->type : port->type, sizeof *type);
  product->decision = rf_column_set(type, port->decision);
  product->n_catalogued = from ? from->n_catalogued : type->n_columns;
  if (!port->view || node->blind) return;
  product->bound = NEW(pool, int, port->view->n_columns);
  for (int i = 0; i < port->view->n_columns; i++) {
    const RfColumn *listed = &port->view->columns[i];
    int column = bound_column(node, type->name, type, listed);
    if (is_written(port, listed->name) && (from || !input)) {
      // Whoever describes a column as new must not overwrite what another node has added.
      if (column < 0 || (column >= product->n_catalogued && listed->meaning)) {
        add_column(product, *listed);
        column = type->n_columns - 1;
      }
      product->own |= column_bit(column);
      if (rf_has_word(port->on_demand, listed->name)) product->on_demand |= column_bit(column);
    } else if (column >= 0) {
      product->passed |= column_bit(column);
    }
    product->bound[i] = column;
  }
}

RfColumnSet output_columns(const Product *product, const char *names) {
  char unknown[COLUMN_NAME_SIZE];
  const RfColumnSet set = rf_known_columns(product->type, names, unknown);
  if (*unknown)
    reject_module(product->node, product->type->name, "there is no column '%s'", unknown);
  return set;
}

WrittenColumns written_columns(RfPool *pool, const RfOutput *port) {
  WrittenColumns written = {*port->type, 0};
  for (int i = 0; port->view && i < port->view->n_columns; i++) {
    RfColumn listed = port->view->columns[i];
    if (!is_written(port, listed.name)) continue;
    if (!listed.meaning) listed.meaning = "";
    if (rf_find_column(&written.type, listed.name) < 0) append_column(pool, &written.type, listed);
    written.columns |= column_bit(rf_find_column(&written.type, listed.name));
  }
  return written;
}
