// What a module learns about its source's tables before the first event.
#include "engine/run/feed.h"
#include "engine/run/simulation.h"

bool setup_events_have(Setup *setup, const FileTable *table, const char *columns) {
  const Node *source = source_of((Node *)setup);
  const ColumnSet asked = column_set(table->type, columns);
  if (source->simulated) {
    const SimulatedTable *made = find_simulated(source->simulated->sample, table);
    return made && !(asked & ~filled_columns(&made->table, table->type));
  }
  const Feed *feed = source->feed;
  const int position = find_name(feed->event_tables, table->name);
  return position >= 0 && dataset_has_table(feed->dataset, position) &&
         !(asked & ~dataset_columns(feed->dataset, position));
}

static bool same_table(const FileTable *a, const FileTable *b) {
  return same_text(a->name, b->name) && a->kind == b->kind && a->type == b->type &&
         a->optional == b->optional && same_text(a->file, b->file) &&
         same_text(a->aliases, b->aliases) && same_text(a->required, b->required);
}

static const char *kept(Pool *pool, const char *string) {
  return string ? text(pool, "%s", string) : NULL;
}

// Each is read once, however many nodes and scan points ask for it.
static const StaticTable *opened_table(const Node *source, const FileTable *table) {
  Feed *feed = source->feed;
  for (int i = 0; i < feed->n_opened; i++)
    if (same_table(&feed->opened[i].table, table)) return feed->opened[i].content;
  if (!feed->geometry && table->kind == FILE_GEOMETRY && !table->optional)
    fail(STATUS_USAGE,
         "the source '%s' needs its geometry: give -g DIR, a folder with the table '%s'",
         source->name, file_name_of(table));

  Pool *pool = feed->all->pool;
  FileTable *copy = pool_copy(pool, table, sizeof *table);
  copy->name = kept(pool, table->name);
  copy->file = kept(pool, table->file);
  copy->aliases = kept(pool, table->aliases);
  copy->required = kept(pool, table->required);
  TableRequest *request = NEW(pool, TableRequest, 1);
  for (int i = 0; i < source->n_tables; i++)
    if (source->tables[i].table->kind != FILE_EVENTS &&
        same_text(source->tables[i].table->name, table->name))
      *request = source->tables[i];
  request->table = copy;
  const StaticTable *content = read_static_table(pool, request, feed->inputs, feed->geometry);
  if (content) feeds_add_file(feed->all, content->file);
  *APPEND(pool, feed->opened, feed->n_opened) = (OpenedTable){*copy, content};
  return content;
}

// Finds the table and its columns by name, as if the simulator had written files.
static bool simulated_table(Setup *setup, const Node *source, const FileTable *table,
                            Table *found) {
  const char *name = file_name_of(table);
  const SimulatedTable *made = find_simulated(&source->simulated->geometry, table);
  if (!made && table->optional) return false;
  if (!made) fail(STATUS_USAGE, "%s: the simulator makes no table '%s'", source->name, name);
  const TableType *type = table->type, *made_type = made->file->type;
  found->rows = made->table.rows;
  for (int column = 0; column < type->n_columns; column++) {
    const char *wanted = name_in_file(setup->pool, table, type->columns[column].name);
    const int at = find_column(made_type, wanted);
    if (at >= 0 && made_type->columns[at].type == type->columns[column].type)
      found->columns[column] = made->table.columns[at];
    if (!found->columns[column] && has_word(table->required, type->columns[column].name))
      fail(STATUS_USAGE, "%s: the simulator's table '%s' has no column '%s'", source->name, name,
           wanted);
  }
  return true;
}

bool setup_table(Setup *setup, const FileTable *table, void *view) {
  const Node *source = source_of((Node *)setup);
  Table found = {0};
  bool present;
  if (source->simulated) {
    present = simulated_table(setup, source, table, &found);
  } else {
    const StaticTable *content = opened_table(source, table);
    present = content != NULL;
    if (content) found = content->table;
  }
  table_to_view(&found, table->type, view);
  return present;
}

void setup_reject_row(Setup *setup, const FileTable *table, int64_t row, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = text_of_list(setup->pool, format, arguments);
  va_end(arguments);
  const Node *source = source_of((Node *)setup);
  const StaticTable *content =
      source->simulated || table->kind == FILE_EVENTS ? NULL : opened_table(source, table);
  if (content)
    fail(STATUS_USAGE, "%s: %s",
         row < 0 ? content->file.path : static_table_place(setup->pool, content, row), cause);
  int n_files = 0;
  const InputFile *files =
      source->simulated ? NULL : dataset_files(source->feed->dataset, &n_files);
  for (int i = 0; i < n_files && table->kind == FILE_EVENTS; i++)
    if (same_text(files[i].table, table->name)) fail(STATUS_USAGE, "%s: %s", files[i].path, cause);
  fail(STATUS_USAGE, "%s: %s: the %stable '%s': %s", source->place, source->name,
       source->simulated ? "simulated " : "", table->name, cause);
}
