// The noise of each cell: the geometry's column, overridden by the rows of a noise table.
#include "modules/calo/geometry.h"

#define NOISE_COLUMNS(COLUMN) \
  COLUMN(int64_t, cell, "", "The cell") \
  COLUMN(uint8_t, gain, "", "The gain; without this column a row holds for all four") \
  COLUMN(float, noise, "MeV", "Electronic and pile-up noise together") \
  COLUMN(float, other_noise, "MeV", "The column that noise_column names in its place") \
  COLUMN(float, sigma1, "MeV", "Two-Gaussian model: width of the first") \
  COLUMN(float, sigma2, "MeV", "Two-Gaussian model: width of the second") \
  COLUMN(float, ratio, "", "Two-Gaussian model: height of the second over the first") \
  COLUMN(float, pileup, "MeV", "Two-Gaussian model: pile-up noise at luminosity 1")

VIEW(NoiseTable, NOISE_COLUMNS);

static const RfTableType noise_type = {
    .name = "noise",
    .meaning = "Noise of calorimeter cells, in place of the geometry's",
    COLUMNS(NOISE_COLUMNS),
};

const RfFileTable calo_noise_file = {.name = "noise",
                                     .kind = FILE_CONDITIONS,
                                     .type = &noise_type,
                                     .required = "cell",
                                     .optional = true,
                                     .identifiers = "cell"};

typedef struct {
  RfSetup *setup;
  const CellsParams *params;
  const CaloGeometry *geometry;
  const CellNumbers *numbers;
  const float *geometry_noise;
  RfFileTable *file;
  NoiseTable table;
  bool two_gaussian;
  GainNoise *by_gain;
  bool *listed; // likewise by cell and gain
} NoiseReader;

static void open_noise_table(NoiseReader *reader) {
  RfSetup *setup = reader->setup;
  const CellsParams *params = reader->params;
  const NoiseTable *table = &reader->table;
  RfFileTable *file = reader->file = with_noise_column(setup, &calo_noise_file);
  file->file = params->noise_table;
  file->optional = rf_same_text(params->noise_table, calo_noise_file.name);
  const bool found = rf_setup_table(setup, file, AS(NoiseTable, &reader->table));
  if (file->aliases) reader->table.noise = table->other_noise;

  const int n_constants = !!table->sigma1 + !!table->sigma2 + !!table->ratio;
  if (n_constants != 0 && n_constants != 3)
    rf_setup_reject_row(setup, file, -1,
                        "two-Gaussian noise needs all of the columns sigma1, sigma2 and ratio");
  reader->two_gaussian = n_constants && params->two_gaussian_noise;
  if (!file->aliases) {
    if (found && !table->noise && !n_constants)
      rf_setup_reject_row(setup, file, -1, "it has no column 'noise'; noise_column names another");
  } else if (!table->noise && !reader->geometry_noise) {
    rf_setup_reject(setup, "noise_column",
                    "neither the geometry nor a table '%s' has a column '%s'", params->noise_table,
                    params->noise_column);
  }
}

static void set_two_gaussian(const NoiseReader *reader, int32_t row, int32_t cell,
                             GainNoise *noise) {
  const NoiseTable *table = &reader->table;
  noise->two_gaussian = true;
  noise->sigma1 = table->sigma1[row];
  noise->sigma2 = table->sigma2[row];
  noise->ratio = table->ratio[row];
  noise->pileup = table->pileup ? table->pileup[row] : 0;
  if (noise->sigma1 < 0 || noise->sigma2 < 0 || noise->ratio < 0 || noise->pileup < 0)
    rf_setup_reject_row(reader->setup, reader->file, row,
                        "cell %s has a negative constant of two-Gaussian noise",
                        cell_name(reader->setup->pool, reader->numbers, cell));
}

static void apply_noise_row(const NoiseReader *reader, int32_t row) {
  const NoiseTable *table = &reader->table;
  const int32_t cell =
      cell_in_table(reader->setup, reader->numbers, reader->file, row, "cell", table->cell[row]);
  const int low = table->gain ? table->gain[row] : 0, high = table->gain ? low : N_GAINS - 1;
  if (high >= N_GAINS)
    rf_setup_reject_row(reader->setup, reader->file, row, "gain is %d; the gains are 0 to %d", high,
                        N_GAINS - 1);
  for (int32_t at = cell * N_GAINS + low; at <= cell * N_GAINS + high; at++) {
    if (reader->listed[at])
      rf_setup_reject_row(reader->setup, reader->file, row, "cell %s is listed twice",
                          cell_name(reader->setup->pool, reader->numbers, cell));
    reader->listed[at] = true;
    if (table->noise) reader->by_gain[at].plain = table->noise[row];
    if (reader->two_gaussian && (reader->geometry->cells[cell].groups & CELL_TILE))
      set_two_gaussian(reader, row, cell, &reader->by_gain[at]);
  }
}

// Gives noise_fallback to the cells without a positive noise, and warns of those that still lack
// one at gain 0. Other gains may well be left out: liquid argon has no gain 3.
static void mend_noise(const NoiseReader *reader) {
  const float fallback = reader->params->noise_fallback;
  int32_t n_bad = 0, first_bad = 0;
  for (int32_t at = 0; at < reader->geometry->readout.n_cells * N_GAINS; at++) {
    GainNoise *noise = &reader->by_gain[at];
    if (!is_usable_noise(noise->plain)) noise->plain = fallback;
    if (at % N_GAINS || noise->two_gaussian || is_usable_noise(noise->plain)) continue;
    if (n_bad++ == 0) first_bad = at / N_GAINS;
  }
  if (n_bad && reader->geometry->has_noise)
    rf_setup_warn(
        reader->setup,
        "cell %s has no positive noise (%d in all). Such cells are masked, and counted as "
        "bad_noise_cells; noise_fallback would give them a noise",
        cell_name(reader->setup->pool, reader->numbers, first_bad), n_bad);
}

const GainNoise *read_noise(RfSetup *setup, CaloGeometry *geometry, const CellNumbers *numbers,
                            const float *geometry_noise, const float **on_host) {
  const int32_t n_cells = geometry->readout.n_cells;
  NoiseReader reader = {.setup = setup,
                        .params = setup->params,
                        .geometry = geometry,
                        .numbers = numbers,
                        .geometry_noise = geometry_noise};
  open_noise_table(&reader);
  geometry->has_noise = geometry_noise || reader.table.noise || reader.two_gaussian ||
                        reader.params->noise_fallback > 0;

  RfPool *scratch = rf_pool_new(setup->pool);
  const size_t n_entries = (size_t)n_cells * N_GAINS;
  reader.by_gain = NEW(scratch, GainNoise, n_entries);
  reader.listed = NEW(scratch, bool, n_entries);
  for (size_t at = 0; geometry_noise && at < n_entries; at++)
    reader.by_gain[at].plain = geometry_noise[at / N_GAINS];
  for (int32_t row = 0; row < reader.table.rows.count; row++) apply_noise_row(&reader, row);
  mend_noise(&reader);

  float *plain = NEW(setup->pool, float, n_cells);
  *on_host = plain;
  for (size_t cell = 0; cell < (size_t)n_cells; cell++)
    plain[cell] = reader.by_gain[cell * N_GAINS].plain;
  geometry->readout.noise = CONSTANT_ARRAY(setup, plain, n_cells);
  const bool events_have_gain = rf_setup_events_have(setup, &calo_readout_file, "gain");
  if (reader.table.gain && !events_have_gain)
    rf_setup_warn(setup,
                  "the noise is given by gain, but the events have no column 'gain', so every "
                  "cell has the noise of gain 0");
  const bool varies = reader.two_gaussian || (reader.table.gain && events_have_gain);
  const GainNoise *by_gain = varies ? CONSTANT_ARRAY(setup, reader.by_gain, n_entries) : NULL;
  rf_pool_free(scratch);
  return by_gain;
}
