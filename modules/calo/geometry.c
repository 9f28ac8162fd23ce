#include "modules/calo/geometry.h"

static const RfTableType geometry_type = {
    .name = "geometry",
    .meaning = "The cells of a calorimeter",
    COLUMNS(CALO_GEOMETRY_COLUMNS),
};

const RfFileTable calo_readout_file = {.name = "cells",
                                       .kind = FILE_EVENTS,
                                       .type = &rf_calo_readout_type,
                                       .required = "energy",
                                       .identifiers = "cell",
                                       .not_finite = "time"};

const RfFileTable calo_geometry_file = {.name = "geometry",
                                        .file = "cells",
                                        .kind = FILE_GEOMETRY,
                                        .type = &geometry_type,
                                        .required = "sampling x y z",
                                        .identifiers = "cell"};

static void number_samplings(RfSetup *setup, CaloGeometry *geometry) {
  const RfRecords records = ((const CellsParams *)setup->params)->samplings;
  const CaloSampling *samplings = records.items;
  int32_t count = 0;
  for (int i = 0; i < records.count; i++) count = max_i32(count, samplings[i].number + 1);
  int32_t *record_of = NEW(setup->pool, int32_t, count);
  for (int number = 0; number < count; number++) record_of[number] = -1;
  for (int i = 0; i < records.count; i++) record_of[samplings[i].number] = i;
  geometry->samplings = samplings;
  geometry->record_of = record_of;
  geometry->readout.n_samplings = count;
}

static int groups_of(const CellsParams *params, const CaloSampling *sampling, float eta) {
  const Subcalorimeter *subcalorimeters = params->subcalorimeters.items;
  return (sampling->presampler ? CELL_PRESAMPLER : 0) | (sampling->em ? CELL_EM : 0) |
         (subcalorimeters[sampling->subcalorimeter].tile ? CELL_TILE : 0) |
         (fabsf(eta) >= sampling->forward_eta ? CELL_FORWARD : 0) |
         (fabsf(eta) < sampling->crosstalk_eta ? CELL_CROSSTALK : 0) |
         (sampling->has_inner_wheel ? CELL_INNER_WHEEL_SAMPLING : 0);
}

static CaloCell checked_cell(RfSetup *setup, const CaloGeometry *geometry,
                             const CellNumbers *numbers, const GeometryTable *table, int32_t row) {
  const int32_t number = table->sampling[row];
  if (number < 0 || number >= geometry->readout.n_samplings || geometry->record_of[number] < 0)
    reject_cell(setup, numbers, row,
                "is in sampling %d, but none of the `samplings` has that number", number);
  if (fabsf(table->phi[row]) > 2 * PI_F32)
    reject_cell(setup, numbers, row, "has phi %g, which is more than a turn: give it in radians",
                (double)table->phi[row]);
  const CaloSampling *sampling = &geometry->samplings[geometry->record_of[number]];
  return (CaloCell){.x = table->x[row],
                    .y = table->y[row],
                    .z = table->z[row],
                    .eta = table->eta[row],
                    .phi = table->phi[row],
                    .volume = table->volume ? table->volume[row] : 0,
                    .hv_correction = table->hv_correction ? table->hv_correction[row] : 1,
                    .sampling = (uint16_t)number,
                    .groups = (uint16_t)groups_of(setup->params, sampling, table->eta[row])};
}

static bool points_at(const CaloCell *cell, float eta, float phi) {
  const float r = sqrtf(cell->x * cell->x + cell->y * cell->y), tolerance = 0.1f;
  return fabsf(asinh_f32(cell->z / r) - eta) < tolerance &&
         fabsf(wrap_angle_f32(atan2_f32(cell->y, cell->x) - phi)) < tolerance;
}

static void warn_of_doubtful_cells(RfSetup *setup, const CaloCell *cells, int32_t n_cells) {
  int32_t n_seen = 0, n_wrong = 0, n_swapped = 0;
  float furthest = 0;
  for (int32_t row = 0; row < n_cells; row += 1 + n_cells / 1000, n_seen++) {
    const CaloCell *cell = &cells[row];
    const bool wrong = !points_at(cell, cell->eta, cell->phi);
    n_wrong += wrong;
    n_swapped += wrong && points_at(cell, cell->phi, cell->eta);
    furthest = max_f32(furthest, sqrtf(cell->x * cell->x + cell->y * cell->y + cell->z * cell->z));
  }
  if (n_wrong > n_seen / 2)
    rf_setup_warn(
        setup,
        "most cells' eta and phi contradict their x, y and z%s; name the right columns in the "
        "source's tables.geometry.columns",
        n_swapped > n_wrong / 2 ? ", and would agree if they were swapped" : "");
  if (furthest < ((const CellsParams *)setup->params)->doubtful_size)
    rf_setup_warn(
        setup,
        "the cells lie within %.0f mm of the origin; if the geometry is in cm, give its lengths "
        "a `scale` of 10 in the source's tables.geometry.columns; if not, lower doubtful_size",
        (double)furthest);
}

// Whether each sampling is a plane across one axis, as in a test beam, to a hundredth of its size.
static bool is_flat(const GeometryTable *table) {
  const float *const axes[] = {table->x, table->y, table->z};
  float spread[3] = {0};
  for (int axis = 0; axis < 3; axis++) {
    const float *first[UINT8_MAX + 1] = {0}; // by sampling
    for (int32_t row = 0; row < table->rows.count; row++) {
      const float **known = &first[(uint8_t)table->sampling[row]];
      if (!*known) *known = &axes[axis][row];
      spread[axis] = max_f32(spread[axis], fabsf(axes[axis][row] - **known));
    }
  }
  const float flat_ratio = 0.01f;
  return min_f32(spread[0], min_f32(spread[1], spread[2])) <=
         flat_ratio * max_f32(spread[0], max_f32(spread[1], spread[2]));
}

// In a flat calorimeter they are 0, so that clusters are cut and ranked by their energy.
static void complete_angles(RfSetup *setup, GeometryTable *table, bool flat) {
  const bool lacks_eta = !table->eta, lacks_phi = !table->phi;
  if (lacks_eta) table->eta = NEW(setup->pool, float, table->rows.count);
  if (lacks_phi) table->phi = NEW(setup->pool, float, table->rows.count);
  for (int32_t row = 0; row < table->rows.count && !flat; row++) {
    if (lacks_eta) table->eta[row] = eta_of_point(table->x[row], table->y[row], table->z[row]);
    if (lacks_phi) table->phi[row] = atan2_f32(table->y[row], table->x[row]);
  }
}

RfFileTable *with_noise_column(RfSetup *setup, const RfFileTable *table) {
  const char *column = ((const CellsParams *)setup->params)->noise_column;
  RfFileTable *file = rf_pool_copy(setup->pool, table, sizeof *table);
  if (!rf_same_text(column, "noise"))
    file->aliases = rf_text(setup->pool, "other_noise=%s", column);
  return file;
}

const float *read_geometry(RfSetup *setup, CaloGeometry *geometry, CellNumbers *numbers) {
  const RfFileTable *file = with_noise_column(setup, &calo_geometry_file);
  GeometryTable table;
  *numbers = read_cells(setup, file, AS(GeometryTable, &table));
  const int32_t n_cells = table.rows.count;
  geometry->readout.is_flat = !table.eta && !table.phi && is_flat(&table);
  complete_angles(setup, &table, geometry->readout.is_flat);

  number_samplings(setup, geometry);
  CaloCell *cells = NEW(setup->pool, CaloCell, n_cells);
  uint8_t *samplings = NEW(setup->pool, uint8_t, n_cells);
  for (int32_t row = 0; row < n_cells; row++) {
    cells[row] = checked_cell(setup, geometry, numbers, &table, row);
    samplings[row] = (uint8_t)cells[row].sampling;
  }
  if (!geometry->readout.is_flat) warn_of_doubtful_cells(setup, cells, n_cells);
  geometry->cells = cells;
  geometry->readout.n_cells = n_cells;
  geometry->readout.cells = CONSTANT_ARRAY(setup, cells, n_cells);
  geometry->readout.samplings = CONSTANT_ARRAY(setup, samplings, n_cells);
  geometry->readout.provenance = ((const CellsParams *)setup->params)->provenance;
  geometry->has_volume = table.volume != NULL;
  geometry->deta = table.deta;
  geometry->dr = table.dr;
  geometry->dz = table.dz;
  return file->aliases ? table.other_noise : table.noise;
}

void need_noise(RfSetup *setup, const char *for_what) {
  if (!NEED_CONSTANT(setup, CaloGeometry)->has_noise)
    rf_setup_reject_row(setup, &calo_geometry_file, -1,
                        "%s needs the cells' noise: add a column 'noise', or a table of that name",
                        for_what);
}

bool list_holds(RfInts list, int32_t record) {
  const int32_t *records = list.items;
  for (int i = 0; i < list.count; i++)
    if (records[i] == record) return true;
  return false;
}

void check_slot_count(const RfLoad *load, int32_t n_cells) {
  enum { MOST_SLOTS = (1 << SLOT_BITS) - 1 };
  if ((int64_t)load->n_events * n_cells > MOST_SLOTS)
    rf_fail(STATUS_TOO_MUCH_WORK, "a batch holds at most %d calorimeter cells", MOST_SLOTS);
}

CaloReadout readout_of(RfWork *work, const CaloGeometry *geometry, int signals_input) {
  CaloReadout readout = geometry->readout;
  rf_work_input(work, signals_input, AS(CaloSignals, &readout.signals));
  return readout;
}

void blank_column(RfWork *work, float *column, Rows rows) {
  if (column) rf_work_fill(work, column, 0xff, (size_t)rows.count * sizeof *column); // a NaN
}
