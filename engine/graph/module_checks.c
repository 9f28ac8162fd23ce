#include "engine/graph/module_checks.h"

#include <strings.h>

#include "engine/graph/descriptor.h"

// The part of a descriptor that is being checked.
typedef struct {
  RfPool *pool;
  const char *place;
} Part;

static Part part_of(Part whole, const char *kind, const char *name) {
  return (Part){whole.pool, rf_text(whole.pool, "%s, %s %s", whole.place, kind, name)};
}

static void require(Part part, bool holds, const char *cause) {
  if (!holds) rf_fail(RF_USAGE, "%s: %s", part.place, cause);
}

// As in SQL, case does not tell names apart.
static void check_name(Part part, RfNames *earlier, const char *name) {
  require(part, is_identifier(name), "a name is a letter, then letters, digits and _");
  for (int i = 0; i < earlier->count; i++)
    require(part, strcasecmp(earlier->items[i], name) != 0, "the name is repeated");
  rf_add_name(part.pool, earlier, name);
}

// The struct of a parameter may be the first member of the whole.
static void check_params(Part owner, const RfParam *params, size_t size) {
  RfNames names = {0};
  for (const RfParam *param = params; param && param->name; param++) {
    const Part part = part_of(owner, "parameter", param->name);
    check_name(part, &names, param->name);
    require(part, param->struct_size > 0 && param->meaning, "declare it with PARAM and a meaning");
    require(part, param->struct_size <= size, "params_size is missing, or is of a smaller struct");
    require(part, (param->type == PARAM_CHOICE) == (param->choices || param->names_of),
            "a CHOICE_PARAM, and no other, has `choices` or `names_of`");
    require(part, param->keyed == (param->keyed_by != NULL), "only a KEYED_PARAM is keyed");
    require(part, !param->fields || param->type == PARAM_RECORDS,
            "only a RECORDS_PARAM has fields");
    require(part, param->min <= param->max, "`min` is above `max`, which is 0 unless given");
    if (param->fields) check_params(part, param->fields, param->fields->struct_size);
  }
}

static void check_catalogue(Part part, const RfTableType *type) {
  require(part, type->n_columns > 0 && type->meaning,
          "a new table needs a type with a meaning and COLUMNS(); or is `annotates` missing?");
  require(part, type->n_columns <= MAX_COLUMNS, "a table has at most 128 columns");
  RfNames names = {0};
  for (const RfColumn *column = type->columns; column < type->columns + type->n_columns; column++) {
    const Part about = part_of(part, "column", column->name);
    check_name(about, &names, column->name);
    require(about, !is_reserved_column(type, column->name),
            "the database has that name for its own use");
    require(about, column->meaning, "it needs a unit and a meaning");
  }
  const char *lists[] = {type->key, type->nullable, type->internal};
  for (int i = 0; i < COUNT_OF(lists); i++) {
    char unknown[COLUMN_NAME_SIZE];
    rf_known_columns(type, lists[i], unknown);
    if (*unknown)
      require(part_of(part, "column", unknown), false, "the table's type names it, but lacks it");
  }
}

static void check_in_view(Part port, const RfView *view, const char *columns) {
  const RfNames names = rf_split_text(port.pool, columns, " ");
  for (int i = 0; i < names.count; i++)
    if (!view_has(view, names.items[i]))
      require(part_of(port, "column", names.items[i]), false,
              "the port names it, but its view lacks it");
}

static void check_inputs(Part whole, const RfModule *module) {
  RfNames names = {0};
  for (const RfInput *port = module->inputs; port && port->name; port++) {
    const Part part = part_of(whole, "input", port->name);
    check_name(part, &names, port->name);
    require(part, !port->carried || (port != module->inputs && table_taken(port)),
            "a carried input has a type, and is not the first");
    require(part, !port->several || !port[1].name, "only the last input may take several tables");
    check_in_view(part, port->view, port->if_present);
    check_in_view(part, port->view, port->on_request);
  }
  require(whole, (names.count > 0) + (module->source != NULL) + module->combines_filters == 1,
          "it needs either inputs or a source");
}

static void check_annotation(Part part, const RfModule *module, const RfOutput *port) {
  const int input = annotated_port(module, port);
  require(part, input >= 0, "it annotates a table that no input takes");
  for (int i = 0; port->view && i < port->view->n_columns; i++) {
    const char *name = port->view->columns[i].name;
    if (!is_written(port, name) && !view_has(module->inputs[input].view, name))
      require(part_of(part, "column", name), false,
              "the output does not write it, nor the input read it");
  }
}

static void check_outputs(Part whole, const RfModule *module) {
  RfNames names = {0};
  for (const RfOutput *port = module->outputs; port && port->type; port++) {
    const Part part = part_of(whole, "output", port->type->name ? port->type->name : "");
    check_name(part, &names, port->type->name);
    if (port->annotates)
      check_annotation(part, module, port);
    else if (port->selects)
      require(part, !has_catalogue(port) && !module->source && !port->view,
              "one that selects is ANY_TABLE, without a view, and needs an input");
    else if (has_catalogue(port) || port != module->outputs || !reads_any_table(module))
      check_catalogue(part, port->type);
    check_in_view(part, port->view, port->on_demand);
    check_in_view(part, port->view, port->writes);
    check_in_view(part, port->view, port->decision);
    const RfColumn decision = {port->decision, TYPE_U8, 1, NULL, NULL};
    require(part, !port->decision || rf_bind_column(port->type, &decision) >= 0,
            "a decision is a uint8_t column of the table");
  }
  require(whole, names.count > 0 && names.count <= MAX_OUTPUTS, "it needs from 1 to 64 outputs");
}

static void check_source(Part part, const RfSource *source) {
  require(part, source->tables && source->load && source->loaded_size,
          "a source needs `tables`, `load` and `loaded_size`");
  for (const RfFileTable *const *table = source->tables; table && *table; table++)
    require(part, (*table)->name && (*table)->type,
            "each table of a source needs a name and a type");
  const RfSimulator *simulator = source->simulator;
  if (!simulator) return;
  require(part, simulator->geometry && simulator->event,
          "a simulator needs `geometry` and `event`");
  check_params(part, simulator->params, simulator->params_size);
}

void check_module(RfPool *pool, const char *place, const RfModule *module) {
  const Part whole = {
      pool, rf_text(pool, "%s: module %s", place, module->name ? module->name : "without a name")};
  check_name(whole, &(RfNames){0}, module->name);
  require(whole, module->summary, "it has no `summary`");
  require(whole, module->run, "it has no `run`");
  check_params(whole, module->params, module->params_size);
  check_inputs(whole, module);
  if (module->source) check_source(whole, module->source);
  check_outputs(whole, module);
  const RfNames counters = counted_names(pool, module);
  RfNames counts = rf_split_text(pool, "rows", " ");
  for (int i = 0; i < counters.count; i++)
    check_name(part_of(whole, "counter", counters.items[i]), &counts, counters.items[i]);
}
