// The source for clusters that the user brings: it reads which cells they have.
#include "modules/calo/clusters.h"
#include "recoflow/team.h"

#define GIVEN_MEMBER_COLUMNS(COLUMN) \
  COLUMN(int32_t, cluster, "", "Any number, which the results keep") \
  COLUMN(int32_t, cell, "", "One of its cells") \
  COLUMN(float, weight, "", "The share of the cell's energy that it has; 1 without this column") \
  COLUMN(int32_t, seed_cell, "", "The cluster's seed cell") \
  COLUMN(uint8_t, is_seed_cell, "", "In place of seed_cell: not 0 in that cell's row")

VIEW(GivenMembers, GIVEN_MEMBER_COLUMNS);

static const RfTableType given_type = {
    .name = "members",
    .meaning = "The cells of clusters that were made elsewhere",
    COLUMNS(GIVEN_MEMBER_COLUMNS),
};

static const RfFileTable members_file = {.name = "members",
                                         .kind = FILE_EVENTS,
                                         .type = &given_type,
                                         .required = "cluster cell",
                                         .identifiers = "cell seed_cell"};

typedef struct {
  CellNumbers numbers;
  bool has_seed_cell;
} MembersState;

static void prepare(RfSetup *setup) {
  GeometryTable table;
  MembersState *state = setup->state;
  state->numbers = read_cells(setup, &calo_geometry_file, AS(GeometryTable, &table));
  state->has_seed_cell = rf_setup_events_have(setup, &members_file, "seed_cell");
  *NEW_CONSTANT(setup, CaloNumbering) =
      (CaloNumbering){table.rows.count, state->numbers.identifiers.values};
}

typedef struct {
  ClusterRanges clusters; // seed_cell is -1 where none is given
  CaloMembers members;
} Loaded;

typedef struct {
  RfLoad *load;
  int32_t n_cells;
  GivenMembers given;
  int32_t event, begin, end; // the event in hand, and its rows
  int32_t *order;            // the given rows, by event, cluster and cell
} Reader;

static const char *name_of(const Reader *reader, int32_t cell) {
  return cell_name(reader->load->pool, &((const MembersState *)reader->load->state)->numbers, cell);
}

// Keeps the order of rows with equal values.
static void sort_rows_by(const Reader *reader, const int32_t *column) {
  const int32_t count = reader->end - reader->begin;
  int32_t *order = reader->order + reader->begin;
  const int32_t *before = rf_pool_copy(reader->load->pool, order, (size_t)count * sizeof *order);
  uint64_t *keys = NEW(reader->load->pool, uint64_t, count);
  for (int32_t i = 0; i < count; i++)
    keys[i] = (uint64_t)((int64_t)column[before[i]] - INT32_MIN) << 32 | (uint32_t)i;
  group_sort(keys, count);
  for (int32_t i = 0; i < count; i++) order[i] = before[(uint32_t)keys[i]];
}

static void take_seed(const Reader *reader, int32_t row, int32_t *seed_cell) {
  const GivenMembers *given = &reader->given;
  const bool is_marked = given->is_seed_cell && given->is_seed_cell[row];
  if (!given->seed_cell && !is_marked) return;
  const int32_t seed = is_marked ? given->cell[row] : given->seed_cell[row];
  if (*seed_cell >= 0 && *seed_cell != seed)
    rf_load_reject(reader->load, &members_file, reader->event, row - reader->begin,
                   "cluster %d has two seed cells, %s and %s", given->cluster[row],
                   name_of(reader, *seed_cell), name_of(reader, seed));
  *seed_cell = seed;
}

static void take_member(const Reader *reader, int32_t at) {
  Loaded *loaded = reader->load->loaded;
  ClusterRanges *clusters = &loaded->clusters;
  const CaloMembers *members = &loaded->members;
  const int32_t row = reader->order[at], number = reader->given.cluster[row];
  const int32_t cell = reader->given.cell[row];
  const float weight = reader->given.weight ? reader->given.weight[row] : 1;
  if (weight < 0)
    rf_load_reject(reader->load, &members_file, reader->event, row - reader->begin,
                   "cell %s has the negative weight %g", name_of(reader, cell), (double)weight);
  if (at == reader->begin || number != members->cluster[at - 1]) {
    const int32_t added = clusters->rows.count++;
    clusters->cluster[added] = number;
    clusters->seed_cell[added] = -1;
    clusters->n_cells[added] = 0;
    clusters->first_member[added] = at;
  } else if (cell == members->cell[at - 1]) {
    rf_load_reject(reader->load, &members_file, reader->event, row - reader->begin,
                   "cell %s is listed twice in cluster %d", name_of(reader, cell), number);
  }
  const int32_t cluster = clusters->rows.count - 1;
  clusters->n_cells[cluster]++;
  take_seed(reader, row, &clusters->seed_cell[cluster]);
  members->cluster[at] = number;
  members->cell[at] = cell;
  members->weight[at] = weight;
  members->slot[at] = reader->event * reader->n_cells + cell;
  members->cluster_row[at] = cluster;
}

// A cell's owner is the cluster with its largest weight, or on a tie the one of lowest number.
static void choose_owners(const Reader *reader, const CaloMembers *members, int32_t *owners) {
  for (int32_t at = reader->begin; at < reader->end; at++) owners[members->cell[at]] = NO_OWNER;
  for (int32_t at = reader->begin; at < reader->end; at++) {
    int32_t *owner = &owners[members->cell[at]];
    if (*owner == NO_OWNER || members->weight[at] > members->weight[*owner]) *owner = at;
  }
  for (int32_t at = reader->begin; at < reader->end; at++)
    members->owned[at] = owners[members->cell[at]] == at;
}

#define LOAD_COLUMN(column, count) rf_load_buffer(load, &(column), count, sizeof *(column))

// There is room for a cluster in every row, and what is left over is zero.
static void make_room(RfLoad *load, Loaded *loaded, int32_t n_rows) {
  ClusterRanges *clusters = &loaded->clusters;
  int32_t **cluster_columns[] = {&clusters->cluster, &clusters->seed_cell, &clusters->n_cells,
                                 &clusters->first_member};
  for (int i = 0; i < COUNT_OF(cluster_columns); i++)
    memset(LOAD_COLUMN(*cluster_columns[i], n_rows), 0, (size_t)n_rows * sizeof(int32_t));
  CaloMembers *members = &loaded->members;
  LOAD_COLUMN(members->cluster, n_rows);
  LOAD_COLUMN(members->cell, n_rows);
  LOAD_COLUMN(members->weight, n_rows);
  LOAD_COLUMN(members->owned, n_rows);
  LOAD_COLUMN(members->slot, n_rows);
  LOAD_COLUMN(members->cluster_row, n_rows);
  members->rows.count = n_rows;
  members->rows.n_events = clusters->rows.n_events = load->n_events;
}

static void load_given(RfLoad *load, GivenMembers *given) {
  const MembersState *state = load->state;
  const bool translated = has_own_identifiers(&state->numbers);
  rf_load_table_aside(load, &members_file, translated ? "cluster weight is_seed_cell" : "*",
                      AS(GivenMembers, given));
  if (translated) given->cell = NEW(load->pool, int32_t, given->rows.count);
  load_cell_numbers(load, &state->numbers, &members_file, "cell", given->rows, given->cell);
  if (!state->has_seed_cell) return;
  if (translated) given->seed_cell = NEW(load->pool, int32_t, given->rows.count);
  load_cell_numbers(load, &state->numbers, &members_file, "seed_cell", given->rows,
                    given->seed_cell);
}

static void load(RfLoad *load) {
  Loaded *loaded = load->loaded;
  Reader reader = {.load = load,
                   .n_cells = ((const MembersState *)load->state)->numbers.identifiers.count};
  check_slot_count(load, reader.n_cells);
  load_given(load, &reader.given);
  const int32_t n_rows = reader.given.rows.count;
  make_room(load, loaded, n_rows);
  int32_t *cluster_offsets = LOAD_COLUMN(loaded->clusters.rows.offsets, load->n_events + 1);
  int32_t *member_offsets = LOAD_COLUMN(loaded->members.rows.offsets, load->n_events + 1);
  int32_t *owners = NEW(load->pool, int32_t, reader.n_cells);
  reader.order = NEW(load->pool, int32_t, n_rows);
  for (int32_t row = 0; row < n_rows; row++) reader.order[row] = row;

  cluster_offsets[0] = member_offsets[0] = 0;
  for (; reader.event < load->n_events; reader.event++) {
    reader.begin = reader.end;
    reader.end = member_offsets[reader.event + 1] = reader.given.rows.offsets[reader.event + 1];
    sort_rows_by(&reader, reader.given.cell);
    sort_rows_by(&reader, reader.given.cluster);
    for (int32_t at = reader.begin; at < reader.end; at++) take_member(&reader, at);
    choose_owners(&reader, &loaded->members, owners);
    cluster_offsets[reader.event + 1] = loaded->clusters.rows.count;
  }
}

static void run(RfWork *work) {
  Loaded loaded = *(const Loaded *)work->loaded;
  rf_work_output(work, CLUSTERS, AS(ClusterRanges, &loaded.clusters));
  rf_work_output(work, MEMBERS, AS(CaloMembers, &loaded.members));
}

const RfModule members_module = {
    .name = "members",
    .summary = "Reads the cells of calorimeter clusters that were made elsewhere",
    .outputs = (const RfOutput[]){{&rf_calo_clusters_type, VIEW_OF(ClusterRanges)},
                                  {&rf_calo_cells_type, VIEW_OF(CaloMembers)},
                                  {0}},
    .state_size = sizeof(MembersState),
    .source =
        &(const RfSource){
            .tables = (const RfFileTable *const[]){&members_file, &calo_geometry_file, NULL},
            .loaded_size = sizeof(Loaded),
            .load = load,
            .gpu_batch = 32,
            .cpu_batch = 1,
        },
    .prepare = prepare,
    .run = run,
};
