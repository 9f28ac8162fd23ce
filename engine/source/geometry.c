#include "engine/source/geometry.h"

#include "engine/base/system.h"
#include "engine/source/files/locate.h"

static bool same_table(const RfFileTable *a, const RfFileTable *b) {
  return rf_same_text(a->name, b->name) && a->kind == b->kind && a->type == b->type &&
         a->optional == b->optional && rf_same_text(a->file, b->file) &&
         rf_same_text(a->aliases, b->aliases) && rf_same_text(a->required, b->required);
}

static const TableRequest *request_for(RfPool *pool, const SourceKeys *keys,
                                       const RfFileTable *table) {
  RfFileTable *copy = rf_pool_copy(pool, table, sizeof *table);
  copy->name = rf_copy_text(pool, table->name);
  copy->file = rf_copy_text(pool, table->file);
  copy->aliases = rf_copy_text(pool, table->aliases);
  copy->required = rf_copy_text(pool, table->required);
  TableRequest *request = NEW(pool, TableRequest, 1);
  for (int i = 0; i < keys->n_tables; i++)
    if (keys->tables[i].table->kind != FILE_EVENTS &&
        rf_same_text(keys->tables[i].table->name, table->name))
      *request = keys->tables[i];
  request->table = copy;
  return request;
}

// A table that a source has taken as events is not meant.
static void refuse_if_pushed(const Feed *feed, GivenTables batch, const char *name) {
  for (int i = 0; i < batch.count; i++) {
    const GivenTable *table = &batch.items[i];
    if (!table->used && rf_same_text(table->content->name, name) &&
        (!table->source || rf_same_text(table->source, feed->source)))
      rf_fail(RF_USAGE,
              "the pushed batch has the table '%s', which is read once for all batches; "
              "give it in `geometry`",
              name);
  }
}

void refuse_pushed_geometry(const Feed *feed, GivenTables batch) {
  for (int i = 0; i < feed->n_opened; i++) refuse_if_pushed(feed, batch, feed->opened[i].stem);
}

static const StaticTable *read_content(const Feed *feed, const TableRequest *request) {
  RfPool *pool = feed->all->pool;
  const HostInput *host = &feed->all->host;
  const MemoryTable *given = NULL;
  if (host->pushes)
    refuse_if_pushed(feed, host->inputs, table_stem(request));
  else if (request->table->kind == FILE_CONDITIONS)
    given = use_given(host->inputs, feed->source, table_stem(request));
  if (!given) given = use_given(host->geometry, feed->source, table_stem(request));
  if (given) return read_given_table(pool, request, given);
  if (!feed->geometry && request->table->kind == FILE_GEOMETRY && !request->table->optional)
    rf_fail(RF_USAGE,
            "the source '%s' needs its geometry: give -g DIR, a folder with the table '%s'",
            feed->source, file_name_of(request->table));
  return read_static_table(pool, feed->all->host.readers, request, feed->inputs, feed->geometry,
                           feed->all->threads);
}

// Each is read once, however many nodes and scan points ask for it.
static const StaticTable *opened_table(const Provider *provider, const RfFileTable *table) {
  Feed *feed = provider->feed;
  for (int i = 0; i < feed->n_opened; i++)
    if (same_table(&feed->opened[i].table, table)) return feed->opened[i].content;
  RfPool *pool = feed->all->pool;
  const TableRequest *request = request_for(pool, provider->source->source, table);
  const StaticTable *content = read_content(feed, request);
  if (content) {
    InputFile input = content->file;
    input.path = input.hash ? rf_text(pool, "memory:%s.%s", feed->source, table_stem(request))
                            : absolute_path(pool, input.path);
    feeds_add_file(feed->all, input);
    feeds_list_file(feed->all, input.path);
  }
  *APPEND(pool, feed->opened, feed->n_opened) =
      (OpenedTable){*request->table, table_stem(request), content};
  return content;
}

bool find_geometry_table(const Provider *provider, const RfFileTable *table, RfTable *found) {
  const StaticTable *content = opened_table(provider, table);
  if (content) *found = content->table;
  return content != NULL;
}

const char *geometry_table_place(const Provider *provider, const RfFileTable *table, int64_t row) {
  const StaticTable *content = opened_table(provider, table);
  if (!content) return NULL;
  return row < 0 ? content->file.path : static_table_place(provider->feed->all->pool, content, row);
}
