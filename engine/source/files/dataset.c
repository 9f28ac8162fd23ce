#include "engine/source/files/dataset.h"

#include <stdlib.h>

#include "engine/base/log.h"
#include "engine/base/order.h"
#include "engine/base/threads.h"
#include "engine/source/files/formats.h"
#include "engine/source/files/links.h"
#include "engine/source/files/locate.h"

static const int64_t renumbering_step = 1000000000;

static const RfTableType no_columns = {.name = "events"};
static const RfFileTable events_table = {
    .name = "events", .type = &no_columns, .required = "event", .optional = true};

// A set of files, opened.
typedef struct {
  const FileSet *set;
  RfPool *pool;
  const Dataset *dataset;
  TableFile **tables; // NULL where an optional one is missing
  int64_t n_events;
  int64_t *numbers; // the union over its tables, rising
  const char *path; // of its first table
  bool opened;
} Part;

typedef struct {
  const Part *part;
  int64_t number; // in the files
} Origin;

struct Dataset {
  Readers readers;
  const GivenTables *given;
  const char *source;
  FileCache *cache;
  int n_tables; // with `events`, which is the last
  TableRequest *tables;
  int n_parts;
  Part *parts;
  int64_t n_events;
  DatasetEvent *events;
  Origin *origins;
  int n_files;
  InputFile *files;
  RfNames listing;
};

// ---- Opening the files ----

static void list_numbers(Part *part) {
  int64_t count = 0;
  for (int table = 0; table < part->dataset->n_tables; table++) {
    const TableFile *file = part->tables[table];
    for (int64_t i = 0; file && i < file->index.count; i++)
      *APPEND(part->pool, part->numbers, count) = file->index.events[i].number;
  }
  if (count) qsort(part->numbers, (size_t)count, sizeof *part->numbers, by_int64);
  for (int64_t i = 0; i < count; i++)
    if (i == 0 || part->numbers[i] != part->numbers[i - 1])
      part->numbers[part->n_events++] = part->numbers[i];
}

static const MemoryTable *find_given(RfPool *pool, const GivenTables *tables, const char *source,
                                     const TableRequest *request) {
  const char *name = table_stem(request);
  const MemoryTable *given = use_given(*tables, source, name);
  if (given || request->table->optional) return given;
  RfNames names = {0};
  for (int i = 0; i < tables->count; i++) rf_add_name(pool, &names, tables->items[i].content->name);
  rf_fail(RF_USAGE, "the input has no table '%s' for the source '%s'; %s", name, source,
          rf_suggest(pool, name, names));
}

static TableFile *open_given(RfPool *pool, const Dataset *dataset, const TableRequest *request) {
  const MemoryTable *given = find_given(pool, dataset->given, dataset->source, request);
  if (!given) return NULL;
  TableFile *file = open_memory_table(pool, request, given, crew_share(cache_crew(dataset->cache)));
  file->input.in_memory = file->stored;
  return file;
}

static void open_part(void *parts, int64_t index) {
  Part *part = (Part *)parts + index;
  const Dataset *dataset = part->dataset;
  part->tables = NEW(part->pool, TableFile *, dataset->n_tables);
  for (int table = 0; table < dataset->n_tables; table++) {
    const TableRequest *request = &dataset->tables[table];
    if (dataset->given)
      part->tables[table] = open_given(part->pool, dataset, request);
    else if (part->set->paths[table])
      part->tables[table] = open_table_file(part->pool, dataset->readers, dataset->cache, request,
                                            part->set->paths[table], part->set->number);
  }
  part->path = dataset->given ? "memory" : part->set->paths[0];
  follow_links(part->pool, dataset->n_tables, dataset->tables, part->tables);
  list_numbers(part);
  part->opened = true;
}

typedef struct {
  Part *parts;
  int count, threads;
} PartRange;

static void open_range(void *context) {
  const PartRange *range = context;
  parallel_for(range->threads, range->count, open_part, range->parts);
}

// Opens the parts that hold the first max_events events, and forgets the others.
static void open_parts(Dataset *dataset, int threads, int64_t max_events) {
  int64_t n_events = 0;
  int done = 0, tried = 0;
  RfFailure failure = {0}; // of the first bad part, which matters only if its events are needed
  for (; done < dataset->n_parts && n_events < max_events; done++) {
    if (done == tried) {
      int64_t count = dataset->n_parts - done;
      // With a limit, as many as should reach it, going by those so far.
      const int64_t enough =
          n_events ? 1 + (max_events - n_events - 1) / (1 + (n_events - 1) / done) : 1;
      if (max_events < INT64_MAX && enough < count) count = enough;
      rf_attempt(open_range, &(PartRange){&dataset->parts[done], (int)count, threads}, &failure);
      tried += (int)count;
    }
    const Part *part = &dataset->parts[done];
    if (!part->opened) rf_fail_again(&failure);
    n_events += part->n_events;
  }
  dataset->n_parts = done;
}

static void check_same_columns(RfPool *pool, const Dataset *dataset, const Part *part, int table) {
  const Part *first = &dataset->parts[0];
  const TableFile *expected = first->tables[table], *file = part->tables[table];
  if (!expected != !file)
    rf_fail(RF_USAGE, "%s has no table '%s' beside it, unlike %s; run them separately",
            file ? first->path : part->path, table_stem(&dataset->tables[table]),
            file ? part->path : first->path);
  if (file && file->columns != expected->columns) {
    const RfNames differing =
        rf_column_names(pool, file->request->table->type, file->columns ^ expected->columns);
    rf_fail(RF_USAGE, "%s and %s have different columns: only one has %s; run them separately",
            expected->input.path, file->input.path, rf_join_names(pool, differing, ", "));
  }
}

// ---- Listing the events ----

static Marks marks_in(const Part *part, int64_t number) {
  Marks first = {0};
  for (int table = 0; table < part->dataset->n_tables; table++) {
    const TableFile *file = part->tables[table];
    const EventRows *rows = file && file->marks.values ? find_event(&file->index, number) : NULL;
    if (!rows) continue;
    check_same_event(first, marks_of(file, rows), number);
    if (!first.values) first = marks_of(file, rows);
  }
  return first;
}

static void add_events(RfPool *pool, Dataset *dataset, const Part *part, bool renumber) {
  for (int64_t i = 0; i < part->n_events; i++) {
    const Origin origin = {part, part->numbers[i]};
    DatasetEvent event = {origin.number, part->path, marks_in(part, origin.number), dataset};
    if (renumber &&
        __builtin_add_overflow(origin.number, renumbering_step * part->set->input, &event.number))
      rf_fail(RF_USAGE, "%s: event %lld is too large for --renumber", part->path,
              (long long)origin.number);
    int64_t count = dataset->n_events;
    *APPEND(pool, dataset->origins, count) = origin;
    *APPEND(pool, dataset->events, dataset->n_events) = event;
  }
}

static _Noreturn void fail_repeated(const Dataset *dataset, int64_t number, bool renumbered) {
  int64_t first = 0;
  while (dataset->events[first].number != number) first++;
  int64_t second = first + 1;
  while (dataset->events[second].number != number) second++;
  const Part *a = dataset->origins[first].part, *b = dataset->origins[second].part;
  const char *advice = renumbered ? "--renumber needs numbers from 0 to 999,999,999"
                                  : "add --renumber if they are different events";
  if (a->set->input == b->set->input)
    advice = "if they are different events, give the files one by one and add --renumber";
  rf_fail(RF_USAGE, "event %lld is in both %s and %s; %s", (long long)number, a->path, b->path,
          advice);
}

static void check_unique(RfPool *pool, const Dataset *dataset, bool renumbered) {
  RfPool *scratch = rf_pool_new(pool);
  int64_t *numbers = NEW(scratch, int64_t, dataset->n_events);
  for (int64_t i = 0; i < dataset->n_events; i++) numbers[i] = dataset->events[i].number;
  qsort(numbers, (size_t)dataset->n_events, sizeof *numbers, by_int64);
  for (int64_t i = 1; i < dataset->n_events; i++)
    if (numbers[i] == numbers[i - 1]) fail_repeated(dataset, numbers[i], renumbered);
  rf_pool_free(scratch);
}

static int64_t shard_start(int64_t count, int shard, int n_shards) {
  return count / n_shards * shard + (shard < count % n_shards ? shard : count % n_shards);
}

static void keep_shard_of_events(Dataset *dataset, int shard, int n_shards) {
  if (dataset->n_events == 0) return;
  const int64_t first = shard_start(dataset->n_events, shard, n_shards);
  dataset->n_events = shard_start(dataset->n_events, shard + 1, n_shards) - first;
  dataset->events += first;
  dataset->origins += first;
}

static void add_parts(RfPool *pool, Dataset *dataset, const FileSet *sets, int64_t first,
                      int64_t end) {
  for (int64_t i = first; i < end; i++)
    *APPEND(pool, dataset->parts, dataset->n_parts) =
        (Part){.set = &sets[i], .pool = rf_pool_new(pool), .dataset = dataset};
}

// A ROOT file may hold several tables.
static bool is_first_use(const FileSet *set, int table) {
  for (int earlier = 0; earlier < table; earlier++)
    if (rf_same_text(set->paths[earlier], set->paths[table])) return false;
  return set->paths[table] != NULL;
}

// Only once the files are open, since a link may need such a table after all.
static void tell_of_missing_tables(const DatasetRequest *request, const FileSet *set) {
  for (int table = 0; table < request->n_tables; table++)
    if (request->tables[table].file && !set->paths[table])
      notice("%s has no table '%s'; going on without `%s`", request->inputs.items[set->input],
             request->tables[table].file, request->tables[table].table->name);
}

Dataset *dataset_open(RfPool *pool, const DatasetRequest *request) {
  Dataset *dataset = NEW(pool, Dataset, 1);
  dataset->readers = request->readers;
  dataset->given = request->given;
  dataset->source = request->source;
  dataset->cache = cache_with_threads(pool, request->threads);
  for (int i = 0; i < request->n_tables; i++)
    *APPEND(pool, dataset->tables, dataset->n_tables) = request->tables[i];
  *APPEND(pool, dataset->tables, dataset->n_tables) =
      (TableRequest){.table = &events_table, .usual_event = find_mapping(request->tables, "event")};

  int n_sets = 1;
  const FileSet *sets = request->given
                            ? NEW(pool, FileSet, 1)
                            : locate_file_sets(pool, request->readers, request->inputs,
                                               dataset->n_tables, dataset->tables, &n_sets);
  // With a limit, a shard must count the events before its own, so it cannot leave files out.
  const int shard = request->shard, n_shards = request->n_shards;
  const bool by_files =
      !request->given && n_shards > 0 && n_sets >= n_shards && request->max_events == 0;
  if (by_files)
    add_parts(pool, dataset, sets, shard_start(n_sets, shard, n_shards),
              shard_start(n_sets, shard + 1, n_shards));
  else
    add_parts(pool, dataset, sets, 0, n_sets);
  const int64_t max_events = request->max_events ? request->max_events : INT64_MAX;
  open_parts(dataset, request->threads, max_events);
  if (!request->given) tell_of_missing_tables(request, &sets[0]);
  for (int i = 0; i < (by_files ? n_sets : dataset->n_parts); i++)
    for (int table = 0; table < dataset->n_tables; table++)
      if (!request->given && is_first_use(&sets[i], table))
        rf_add_name(pool, &dataset->listing, sets[i].paths[table]);

  for (const Part *part = dataset->parts; part < dataset->parts + dataset->n_parts; part++) {
    for (int table = 0; table < dataset->n_tables; table++) {
      if (table < request->n_tables) check_same_columns(pool, dataset, part, table);
      if (part->tables[table])
        *APPEND(pool, dataset->files, dataset->n_files) = part->tables[table]->input;
    }
    add_events(pool, dataset, part, request->renumber);
  }
  if (dataset->n_events == 0)
    notice("%s: there are no rows, and so no events", dataset->parts[0].path);
  if (dataset->n_events > max_events) dataset->n_events = max_events;
  check_unique(pool, dataset, request->renumber);
  if (n_shards > 0 && !by_files) keep_shard_of_events(dataset, shard, n_shards);
  return dataset;
}

// Every shard looks at the very first file, so that they all have the same columns.
void dataset_survey(RfPool *pool, const DatasetRequest *request, Survey *survey) {
  const TableRequest tables[] = {request->tables[0], {.table = &events_table}};
  if (request->given) {
    survey_memory_table(pool, find_given(pool, request->given, request->source, tables), survey);
    return;
  }
  int n_sets;
  const FileSet *sets =
      locate_file_sets(pool, request->readers, request->inputs, COUNT_OF(tables), tables, &n_sets);
  survey_table_file(pool, request->readers, sets->paths[0], table_stem(tables), survey);
}

// ---- Reading ----

const DatasetEvent *dataset_events(const Dataset *dataset, int64_t *count) {
  *count = dataset->n_events;
  return dataset->events;
}

const InputFile *dataset_files(const Dataset *dataset, int *count) {
  *count = dataset->n_files;
  return dataset->files;
}

RfNames dataset_listing(const Dataset *dataset) { return dataset->listing; }

bool dataset_has_table(const Dataset *dataset, int table) {
  return dataset->parts[0].tables[table] != NULL;
}

RfColumnSet dataset_columns(const Dataset *dataset, int table) {
  return dataset_has_table(dataset, table) ? dataset->parts[0].tables[table]->columns : 0;
}

FileRows rows_of_event(const DatasetEvent *event, int table) {
  const Origin *origin = &event->dataset->origins[event - event->dataset->events];
  const TableFile *file = origin->part->tables[table];
  const EventRows *rows = file ? find_event(&file->index, origin->number) : NULL;
  return (FileRows){file, rows ? *rows : (EventRows){.number = origin->number}};
}
