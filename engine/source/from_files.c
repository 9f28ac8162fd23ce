#include "engine/source/from_files.h"

#include "engine/base/system.h"
#include "engine/source/files/locate.h"
#include "engine/source/geometry.h"
#include "engine/source/stored_parts.h"

static DatasetRequest completed(RfPool *pool, const Feed *feed, DatasetRequest request) {
  request.readers = feed->all->host.readers;
  request.inputs =
      event_inputs(pool, request.readers, feed->inputs, feed->keys->n_tables, feed->keys->tables);
  request.source = feed->source;
  request.n_tables = feed->event_tables.count;
  request.tables = feed->requests;
  return request;
}

Dataset *open_dataset(RfPool *pool, const Feed *feed, DatasetRequest request) {
  request = completed(pool, feed, request);
  return dataset_open(pool, &request);
}

void survey_dataset(RfPool *pool, const Feed *feed, Survey *survey) {
  const DatasetRequest request = completed(
      pool, feed, (DatasetRequest){.given = feed->inputs.count ? NULL : &feed->all->host.inputs});
  dataset_survey(pool, &request, survey);
}

void list_dataset(const Feed *feed) {
  RfPool *pool = feed->all->pool;
  int n_files;
  const InputFile *files = dataset_files(feed->dataset, &n_files);
  for (int i = 0; i < n_files; i++) {
    InputFile file = files[i];
    file.path = file.in_memory ? rf_text(pool, "memory:%s.input.%s", feed->source, file.table)
                               : absolute_path(pool, file.path);
    feeds_add_file(feed->all, file);
    if (file.in_memory) feeds_list_file(feed->all, file.path);
  }
  const RfNames paths = dataset_listing(feed->dataset);
  for (int i = 0; i < paths.count; i++)
    feeds_list_file(feed->all, absolute_path(pool, paths.items[i]));
}

static int table_number(const Provider *provider, const RfFileTable *table) {
  return rf_find_name(provider->feed->event_tables, table->name);
}

static bool find_columns(const Provider *provider, const RfFileTable *table, RfColumnSet *columns) {
  const int number = table_number(provider, table);
  if (number < 0 || !dataset_has_table(provider->feed->dataset, number)) return false;
  *columns = dataset_columns(provider->feed->dataset, number);
  return true;
}

static FileRows find_rows(const Provider *provider, const void *part, const RfFileTable *table) {
  return rows_of_event(part, table_number(provider, table));
}

static const char *place(const Provider *provider, RfPool *pool, const void *part,
                         const RfFileTable *table, int32_t row) {
  if (part) {
    const FileRows event = find_rows(provider, part, table);
    return event.file ? table_file_place(pool, event.file, &event.rows, row)
                      : ((const DatasetEvent *)part)->input;
  }
  int n_files;
  const InputFile *files = dataset_files(provider->feed->dataset, &n_files);
  for (int i = 0; i < n_files; i++)
    if (rf_same_text(files[i].table, table->name)) return files[i].path;
  return NULL;
}

Provider *provide_files(RfPool *pool, const Node *source, Feed *feed) {
  static const ProviderKind files = {find_columns,        fetch_stored,        count_stored_rows,
                                     read_stored_column,  find_rows,           place,
                                     find_geometry_table, geometry_table_place};
  return rf_pool_copy(pool, &(Provider){&files, source, feed}, sizeof(Provider));
}
