// What a module learns about its source's tables before the first event.
#include "engine/graph/ports.h"
#include "engine/source/feed.h"
#include "engine/source/simulation.h"

bool rf_setup_events_have(RfSetup *setup, const RfFileTable *table, const char *columns) {
  const Node *source = source_of(preparing(setup, __func__));
  const RfColumnSet asked = rf_column_set(table->type, columns);
  if (source->source->simulated) {
    const SimulatedTable *made = find_simulated(source->source->simulated->sample, table);
    return made && !(asked & ~filled_columns(&made->table, table->type));
  }
  const Feed *feed = source->source->feed;
  const int position = rf_find_name(feed->event_tables, table->name);
  return position >= 0 && dataset_has_table(feed->dataset, position) &&
         !(asked & ~dataset_columns(feed->dataset, position));
}

static bool same_table(const RfFileTable *a, const RfFileTable *b) {
  return rf_same_text(a->name, b->name) && a->kind == b->kind && a->type == b->type &&
         a->optional == b->optional && rf_same_text(a->file, b->file) &&
         rf_same_text(a->aliases, b->aliases) && rf_same_text(a->required, b->required);
}

static const char *kept(RfPool *pool, const char *string) {
  return string ? rf_text(pool, "%s", string) : NULL;
}

// Each is read once, however many nodes and scan points ask for it.
static const StaticTable *opened_table(const Node *source, const RfFileTable *table) {
  Feed *feed = source->source->feed;
  for (int i = 0; i < feed->n_opened; i++)
    if (same_table(&feed->opened[i].table, table)) return feed->opened[i].content;
  if (!feed->geometry && table->kind == FILE_GEOMETRY && !table->optional)
    rf_fail(RF_USAGE,
            "the source '%s' needs its geometry: give -g DIR, a folder with the table '%s'",
            source->name, file_name_of(table));

  RfPool *pool = feed->all->pool;
  RfFileTable *copy = rf_pool_copy(pool, table, sizeof *table);
  copy->name = kept(pool, table->name);
  copy->file = kept(pool, table->file);
  copy->aliases = kept(pool, table->aliases);
  copy->required = kept(pool, table->required);
  TableRequest *request = NEW(pool, TableRequest, 1);
  for (int i = 0; i < source->source->n_tables; i++)
    if (source->source->tables[i].table->kind != FILE_EVENTS &&
        rf_same_text(source->source->tables[i].table->name, table->name))
      *request = source->source->tables[i];
  request->table = copy;
  const StaticTable *content = read_static_table(pool, request, feed->inputs, feed->geometry);
  if (content) feeds_add_file(feed->all, content->file);
  *APPEND(pool, feed->opened, feed->n_opened) = (OpenedTable){*copy, content};
  return content;
}

// Finds the table and its columns by name, as if the simulator had written files.
static bool simulated_table(RfSetup *setup, const Node *source, const RfFileTable *table,
                            RfTable *found) {
  const char *name = file_name_of(table);
  const SimulatedTable *made = find_simulated(&source->source->simulated->geometry, table);
  if (!made && table->optional) return false;
  if (!made) rf_fail(RF_USAGE, "%s: the simulator makes no table '%s'", source->name, name);
  const RfTableType *type = table->type, *made_type = made->file->type;
  found->rows = made->table.rows;
  for (int column = 0; column < type->n_columns; column++) {
    const char *wanted = rf_name_in_file(setup->pool, table, type->columns[column].name);
    const int at = rf_find_column(made_type, wanted);
    if (at >= 0 && made_type->columns[at].type == type->columns[column].type)
      found->columns[column] = made->table.columns[at];
    if (!found->columns[column] && rf_has_word(table->required, type->columns[column].name))
      rf_fail(RF_USAGE, "%s: the simulator's table '%s' has no column '%s'", source->name, name,
              wanted);
  }
  return true;
}

bool rf_setup_table(RfSetup *setup, const RfFileTable *table, RfViewAt view) {
  expect_file_view(preparing(setup, __func__), table, view);
  const Node *source = source_of(preparing(setup, __func__));
  RfTable found = {0};
  bool present;
  if (source->source->simulated) {
    present = simulated_table(setup, source, table, &found);
  } else {
    const StaticTable *content = opened_table(source, table);
    present = content != NULL;
    if (content) found = content->table;
  }
  rf_table_to_view(&found, table->type, view);
  return present;
}

void rf_setup_reject_row(RfSetup *setup, const RfFileTable *table, int64_t row, const char *format,
                         ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = rf_text_of_list(setup->pool, format, arguments);
  va_end(arguments);
  const Node *source = source_of(preparing(setup, __func__));
  const StaticTable *content =
      source->source->simulated || table->kind == FILE_EVENTS ? NULL : opened_table(source, table);
  if (content)
    rf_fail(RF_USAGE, "%s: %s",
            row < 0 ? content->file.path : static_table_place(setup->pool, content, row), cause);
  int n_files = 0;
  const InputFile *files =
      source->source->simulated ? NULL : dataset_files(source->source->feed->dataset, &n_files);
  for (int i = 0; i < n_files && table->kind == FILE_EVENTS; i++)
    if (rf_same_text(files[i].table, table->name))
      rf_fail(RF_USAGE, "%s: %s", files[i].path, cause);
  rf_fail(RF_USAGE, "%s: %s: the %stable '%s': %s", source->place, source->name,
          source->source->simulated ? "simulated " : "", table->name, cause);
}
