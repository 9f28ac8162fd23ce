// The table of a source that takes any: its key from its name, and its columns from its input.
#include <strings.h>

#include "engine/graph/building.h"
#include "engine/graph/table_keys.h"

typedef struct {
  Node *node;
  RfPool *pool;
  RfTableChoice choice;
  const Value *mapped;  // the columns under the node's `tables`
  const Survey *survey; // NULL until the input is known
  RfTableType *type;
} Making;

static const char *key_of_name(Node *node, const char *name) {
  const Registry *registry = node->graph->registry;
  const RfOutput *maker = find_table_maker(registry, name);
  if (!is_identifier(name))
    rf_setup_reject(&node->setup, "name",
                    "'%.80s' cannot name a table: use a letter, then letters, digits and _. Give "
                    "another name, and this one as its `file` under `tables`",
                    name);
  RfPool *scratch = rf_pool_new(node->graph->pool);
  if ((maker && maker->always_stored) ||
      is_reserved_table(name, registry->database_tables(scratch)))
    rf_setup_reject(&node->setup, "name",
                    "the database has the name '%s' for its own use. Give another, and this one as "
                    "its `file` under `tables`",
                    name);
  rf_pool_free(scratch);
  if (maker && maker->type->row_name) return maker->type->row_name;
  return maker && maker->type->key ? maker->type->key : "row";
}

static const FoundColumn *find_found(const Making *making, const char *name) {
  for (int i = 0; making->survey && i < making->survey->count; i++)
    if (rf_same_text(making->survey->columns[i].name, name)) return &making->survey->columns[i];
  return NULL;
}

// The file's column of which a mapping makes a plain copy, or NULL.
static const char *copied_column(const MapEntry *mapping) {
  const Value *from = mapping->value;
  if (from->kind == VALUE_MAP) {
    if (member(from, "bits") || member(from, "link")) return NULL;
    from = member(from, "from");
  }
  return !from ? mapping->key : from->kind == VALUE_SCALAR ? from->text : NULL;
}

static bool is_renamed(const Making *making, const char *name) {
  for (int i = 0; i < count_of(making->mapped); i++)
    if (rf_same_text(copied_column(&making->mapped->members[i]), name)) return true;
  return member(making->mapped, name) != NULL;
}

// The database has these in `events` and `event_keys`.
static bool identifies_events(const Making *making, const char *name) {
  const Value *event = member(making->mapped, "event");
  const Value *parts =
      as_list(making->pool, event && event->kind == VALUE_MAP ? member(event, "from") : event);
  for (int i = 0; i < count_of(parts); i++)
    if (rf_same_text(parts->members[i].value->text, name)) return true;
  if (strcasecmp(name, "event") == 0) return true;
  return !event && !find_found(making, "event") && rf_has_word(EVENT_ALIASES, name);
}

static const char *key_called(const Making *making, const char *name) {
  const RfNames keys = rf_split_text(making->pool, making->type->key, " ");
  for (int i = 0; i < keys.count; i++)
    if (strcasecmp(keys.items[i], name) == 0) return keys.items[i];
  return NULL;
}

static bool is_chosen(const Making *making, const char *name) {
  return making->choice.columns.count == 0 || rf_find_name(making->choice.columns, name) >= 0 ||
         key_called(making, name);
}

// Returns why it cannot be a column, or NULL.
static const char *add_found(const Making *making, FoundColumn found) {
  const char *key = key_called(making, found.name), *name = key ? key : found.name;
  if (found.type == TYPE_OPAQUE) return "it does not hold plain numbers";
  if (making->type->n_columns == MAX_COLUMNS - 1)
    rf_setup_reject(&making->node->setup, "columns",
                    "%s has more than %d columns; list those that you need",
                    making->survey ? making->survey->place : "the table", MAX_COLUMNS - 1);
  const char *cause = why_not_added(making->type, name);
  if (cause) return cause;
  const int typed = rf_find_name(making->choice.typed, name);
  RfValueType type = typed >= 0 ? making->choice.types[typed] : found.type;
  if (key && rf_is_real(type)) type = TYPE_I64;
  append_column(making->pool, making->type,
                (RfColumn){name, type, rf_value_size(type), "", "From the input"});
  return NULL;
}

static void add_mapped_columns(const Making *making) {
  for (int i = 0; i < count_of(making->mapped); i++) {
    const MapEntry *mapping = &making->mapped->members[i];
    if (mapping->value->kind == VALUE_NULL || rf_same_text(mapping->key, "event")) continue;
    const char *from = copied_column(mapping);
    const FoundColumn *found = from ? find_found(making, from) : NULL;
    const RfValueType type = !from                                 ? TYPE_I64
                             : found && found->type != TYPE_OPAQUE ? found->type
                                                                   : TYPE_F64;
    const char *cause = add_found(making, (FoundColumn){mapping->key, type});
    if (cause)
      rf_fail(RF_USAGE, "%s: %s: '%.80s' cannot name a column: %s", mapping->place,
              making->node->name, mapping->key, cause);
  }
}

static void add_surveyed_columns(const Making *making) {
  const Survey *survey = making->survey;
  RfSetup *setup = &making->node->setup;
  for (const FoundColumn *found = survey->columns; found < survey->columns + survey->count;
       found++) {
    if (is_renamed(making, found->name) || identifies_events(making, found->name) ||
        !is_chosen(making, found->name))
      continue;
    const char *cause = add_found(making, *found);
    if (!cause) continue;
    const char *name = rf_printable(making->pool, found->name);
    const char *advice =
        found->type == TYPE_OPAQUE ? "" : "; rename it under the source's `tables`";
    if (making->choice.columns.count)
      rf_setup_reject(setup, "columns", "%s cannot give '%.80s': %s%s", survey->place, name, cause,
                      advice);
    rf_setup_warn(setup, "the column '%.80s' is left out: %s%s", name, cause, advice);
  }
}

static void check_found(const Making *making, const char *param, RfNames names) {
  RfNames known = rf_column_names(making->pool, making->type, rf_column_set(making->type, "*"));
  for (int i = 0; i < making->survey->count && rf_same_text(param, "columns"); i++)
    rf_add_name(making->pool, &known, making->survey->columns[i].name);
  for (int i = 0; i < names.count; i++)
    if (rf_find_name(known, names.items[i]) < 0)
      rf_setup_reject(&making->node->setup, param, "%s has no column '%.80s'; %s",
                      making->survey->place, names.items[i],
                      rf_suggest(making->pool, names.items[i], known));
}

// Returns the column that numbers the rows, or NULL if the input has the key.
static const char *add_key(const Making *making) {
  RfTableType *type = making->type;
  char lacking[COLUMN_NAME_SIZE];
  rf_known_columns(type, type->key, lacking);
  if (!*lacking) return NULL;
  const RfNames keys = rf_split_text(making->pool, type->key, " ");
  if (keys.count > 1 && making->survey)
    rf_setup_reject(&making->node->setup, "name",
                    "a table called %s is keyed on %s, but %s has no column '%s'; give it another "
                    "name, and this one as its `file` under `tables`",
                    type->name, rf_join_names(making->pool, keys, ", "), making->survey->place,
                    lacking);
  for (int i = 0; i < keys.count; i++)
    if (rf_find_column(type, keys.items[i]) < 0)
      append_column(making->pool, type, row_number_column(keys.items[i]));
  return keys.items[0];
}

static const char *listed(const Making *making, RfColumnSet columns) {
  return rf_join_names(making->pool, rf_column_names(making->pool, making->type, columns), " ");
}

static RfAnyTable *described(const Making *making, const char *row_column) {
  const RfTableType *type = making->type;
  RfColumnSet reals = 0;
  for (int i = 0; i < type->n_columns; i++)
    if (rf_is_real(type->columns[i].type)) reals |= column_bit(i);
  RfAnyTable *table = NEW(making->pool, RfAnyTable, 1);
  *table = (RfAnyTable){{.name = type->name,
                         .kind = FILE_EVENTS,
                         .type = type,
                         .required = listed(making, rf_column_set(type, "*")),
                         .row_column = row_column,
                         .not_finite = listed(making, reals),
                         .as_found = true},
                        {type->name, type->columns, type->n_columns}};
  return table;
}

const RfAnyTable *rf_setup_any_table(RfSetup *setup, RfTableChoice choice) {
  Node *node = setting_up(setup, __func__);
  RfPool *pool = setup->pool;
  if (!reads_any_table(node->module) || node->source->n_tables)
    reject_module(node, NULL, "only a source without tables calls %s(), and once", __func__);
  Making making = {node, pool, choice, .survey = node->graph->surveys, NEW(pool, RfTableType, 1)};
  while (making.survey && !rf_same_text(making.survey->source, node->name))
    making.survey = making.survey->next;
  node->blind = !making.survey;
  *making.type =
      (RfTableType){choice.name, "Rows of the input", .key = key_of_name(node, choice.name)};
  making.mapped = expect_map(member(member(member(node->yaml, "tables"), choice.name), "columns"),
                             rf_text(pool, "%s.tables.%s.columns", node->name, choice.name));
  if (making.survey) add_surveyed_columns(&making);
  add_mapped_columns(&making);
  if (making.survey) check_found(&making, "columns", choice.columns);
  if (making.survey) check_found(&making, "types", choice.typed);
  if (making.survey && making.type->n_columns == 0)
    rf_setup_reject(setup, NULL, "%s has no column of numbers, beside the event's",
                    making.survey->place);
  const RfAnyTable *table = described(&making, add_key(&making));
  read_table_requests(node, (const RfFileTable *[]){&table->file, NULL});

  const RfOutput port = {making.type, &table->view, .on_demand = table->file.required};
  node->products->port = rf_pool_copy(pool, &port, sizeof port);
  bind_output(node->products);
  return table;
}
