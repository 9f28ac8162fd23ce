#include "tests/store/sample.h"

#include "tests/support/support.h"

#define BLOB_COLUMNS(COLUMN) \
  COLUMN(float, energy, "GeV", "its energy") \
  COLUMN(double, mass, "GeV", "NaN for the first blob, and -0 for the second") \
  COLUMN(int16_t, parent, "", "-1 for none") \
  COLUMN(int8_t, charge, "e", "-1 is a charge") \
  COLUMN(uint32_t, code, "", "above 2^31")
VIEW(Blobs, BLOB_COLUMNS);
static const RfTableType blobs_type = {.name = "blobs",
                                       .meaning = "made-up objects",
                                       COLUMNS(BLOB_COLUMNS),
                                       .row_name = "blob",
                                       .nullable = "parent"};

#define PART_COLUMNS(COLUMN) \
  COLUMN(float, weight, "", "its share") \
  COLUMN(uint8_t, index, "", "a word of SQL") \
  COLUMN(int32_t, blob, "", "its blob") \
  COLUMN(int32_t, member, "", "tells the blobs apart")
VIEW(Parts, PART_COLUMNS);
static const RfTableType parts_type = {
    .name = "blob_parts", .meaning = "two to a blob", COLUMNS(PART_COLUMNS), .key = "blob index"};

static const RunRecord *describe(RfPool *pool, Sample sample) {
  static const char *const cut_names[] = {"exists", "min_energy"};
  static const char *indices[] = {"light", "heavy"};
  static LabelRecord labels = {"find", "blob_parts", "index", {2, indices}};
  static NodeRecord nodes[] = {{"read", "read", ""}, {"find", "finder", "read"}};
  static CountRecord counts[] = {{"find", "rows"}};
  static CutflowRecord cutflows[] = {{"find", 1, 2, NULL, cut_names, 0}};
  static MetricRecord metrics[] = {
      {"find", {.name = "kept", .kind = METRIC_RATIO}},
      {"find", {.name = "mean_energy", .kind = METRIC_MEAN, .scale = 4, .unit = "GeV"}},
      {"find", {.name = "spread", .kind = METRIC_WIDTH, .scale = 4, .axis = "eta", .high = 1}}};
  const CutRecord cuts[] = {{"find", "min_energy", "", NULL, sample.min_energy, "GeV"},
                            {"find", "rule", "a.b", "v13", 0, ""}};
  const char *columns = sample.narrow ? "energy parent charge code" : "*";
  const OutputRecord outputs[] = {{"find", &blobs_type, rf_column_set(&blobs_type, columns), false},
                                  {"find", &parts_type, rf_column_set(&parts_type, "*"), false}};
  const RunRecord run = {.pipeline = "sample",
                         .label = sample.label,
                         .config = rf_text(pool, "min_energy: %g\n", sample.min_energy),
                         .options = "seed: 1\n",
                         .backend = "cpu",
                         .device = "none",
                         .storage = sample.storage,
                         .shard = sample.shard,
                         .n_shards = sample.n_shards,
                         .n_cuts = COUNT_OF(cuts),
                         .n_nodes = COUNT_OF(nodes),
                         .n_outputs = COUNT_OF(outputs),
                         .n_counts = COUNT_OF(counts),
                         .n_cutflows = COUNT_OF(cutflows),
                         .n_labels = 1,
                         .labels = &labels,
                         .n_metrics = COUNT_OF(metrics),
                         .cuts = rf_pool_copy(pool, cuts, sizeof cuts),
                         .nodes = nodes,
                         .outputs = rf_pool_copy(pool, outputs, sizeof outputs),
                         .counts = counts,
                         .cutflows = cutflows,
                         .metrics = metrics,
                         .cutflow_size = 3};
  return rf_pool_copy(pool, &run, sizeof run);
}

// Candidate i has the energy i + 0.25.
static Blobs make_blobs(RfPool *pool, Sample sample, int event, int n_candidates) {
  Blobs blobs;
  rf_allocate_view(pool, &blobs_type, "*", n_candidates, AS(Blobs, &blobs));
  blobs.rows.count = 0;
  for (int i = 0; i < n_candidates; i++) {
    if (i + 0.25 < sample.min_energy) continue;
    const int row = blobs.rows.count++;
    blobs.energy[row] = (float)i + 0.25f;
    blobs.mass[row] = i == 0 ? (double)NAN : i == 1 ? -0.0 : event / 3.0;
    blobs.parent[row] = (int16_t)(i - 1);
    blobs.charge[row] = i % 2 ? 1 : -1;
    blobs.code[row] = 4000000000u + (uint32_t)i;
  }
  return blobs;
}

static Parts make_parts(RfPool *pool, Blobs blobs) {
  const int n_blobs = blobs.rows.count;
  Parts parts;
  rf_allocate_view(pool, &parts_type, "*", 2 * n_blobs, AS(Parts, &parts));
  for (int row = 0; row < 2 * n_blobs; row++) {
    parts.blob[row] = n_blobs - 1 - row % n_blobs;
    parts.index[row] = row < n_blobs;
    parts.member[row] = (int32_t)blobs.energy[parts.blob[row]];
    parts.weight[row] = row < n_blobs ? 0.75f : 0.25f;
  }
  return parts;
}

static Slice whole(RfPool *pool, const RfTableType *type, RfViewAt view) {
  RfTable *table = NEW(pool, RfTable, 1);
  rf_table_from_view(table, type, view);
  return (Slice){table, 0, table->rows.count};
}

static void store_event(RfPool *pool, RunWriter *store, Sample sample, int number) {
  const int n_candidates = number == 102 ? 0 : sample.rows_per_event ? sample.rows_per_event : 5;
  const Blobs blobs = make_blobs(pool, sample, number, n_candidates);
  const Parts parts = make_parts(pool, blobs);
  Slice outputs[] = {whole(pool, &blobs_type, AS(Blobs, &blobs)),
                     whole(pool, &parts_type, AS(Parts, &parts))};
  int64_t kept = blobs.rows.count, sum = 0, squares = 0;
  for (int row = 0; row < kept; row++) {
    const int64_t quarters = (int64_t)(4 * blobs.energy[row]);
    sum += quarters;
    squares += quarters * quarters;
  }
  int64_t cutflow[] = {0, n_candidates - kept, kept};
  int64_t tallies[] = {n_candidates, kept, 0, kept, sum, squares, kept, sum, squares};
  const bool fails = number == sample.failing_event;
  EventRecord event = {.number = number,
                       .input = "events.csv",
                       .failure = fails ? "too much work" : NULL,
                       .hash = {(uint64_t)number, (uint64_t)kept},
                       .counts = &kept,
                       .outputs = outputs};
  Span spans[] = {{"find", 0, number, 0.5}, {"write", -1, number + 0.5, 0.25}};
  run_writer_add_batch(store, &(BatchRecord){number, 1, COUNT_OF(spans), &event, spans,
                                             fails ? NULL : cutflow, fails ? NULL : tallies});
}

const char *store_sample(const char *path, Sample sample) {
  RfPool *pool = rf_pool_new(test_pool);
  RunWriter *store = run_writer_open(pool, path, NULL);
  run_writer_begin(store, describe(pool, sample));
  run_writer_add_input(store, "events.csv", 7, NULL);
  run_writer_add_input(store, "events.csv", 7, &(Hash){1, 2});
  for (int i = 0; i < sample.n_events; i++) {
    const int event = sample.backwards ? sample.n_events - 1 - i : i;
    if (!sample.n_shards || event % sample.n_shards == sample.shard)
      store_event(pool, store, sample, 100 + event);
    if (i == 1) run_writer_commit(store);
  }
  run_writer_add_figure(store, "peak_memory", 1e6, "bytes");
  const char *hash = rf_text(test_pool, "%s", run_writer_end(store, (RunEnd){"done", NULL, 2}));
  rf_pool_free(pool);
  return hash;
}

const char *answer(const char *database, const char *sql) {
  return recoflow("query %s \"%s\" --format csv", database, sql);
}
