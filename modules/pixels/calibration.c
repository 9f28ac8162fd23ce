// Gives CMS's pixels their charges, and masks those that the table of gains marks.
#include "modules/pixels/conditions.h"

typedef struct {
  const float *vcal_gain, *vcal_offset;
  const int32_t *min_pixel_charge;
} CalibrationParams;

#define BY_LAYER(...) KEYED_PARAM(CalibrationParams, "layers", __VA_ARGS__)

static const RfParam params[] = {
    {BY_LAYER(vcal_gain, "47", "e", "The chips' unit of calibrated charge"), .max = 1e6},
    {BY_LAYER(vcal_offset, "-60", "e", "Added to each charge"), .min = -1e9, .max = 1e9},
    {BY_LAYER(min_pixel_charge, "100", "e", "A lower charge is raised to this"), .max = 1e9},
    {0},
};

static GainRange range_of_module(RfSetup *setup, const GainsFile *file, int32_t module,
                                 int32_t layer) {
  const uint32_t begin = file->ranges[module].begin, end = file->ranges[module].end;
  const int32_t n_columns = file->ranges[module].n_columns;
  if (begin > end || end > file->n_bytes)
    rf_setup_reject_row(setup, &gains_file, -1,
                        "module %d has the codes from %u to %u, but there are only %u", module,
                        begin, end, file->n_bytes);
  const uint32_t column_size = n_columns < MODULE_COLUMNS ? 0 : (end - begin) / (uint32_t)n_columns;
  if (column_size / 2 <= (MODULE_ROWS - 1) / file->coding.block_rows)
    rf_setup_reject_row(setup, &gains_file, -1,
                        "module %d has %u codes in %d columns, too few for %d by %d pixels", module,
                        end - begin, n_columns, MODULE_ROWS, MODULE_COLUMNS);
  return (GainRange){begin, column_size, layer};
}

static void prepare(RfSetup *setup) {
  const CalibrationParams *chosen = setup->params;
  const PixelGeometry *geometry = NEED_CONSTANT(setup, PixelGeometry);
  const GainsFile *file = read_gains(setup);
  if (file->coding.block_rows == 0)
    rf_setup_reject_row(setup, &gains_file, -1, "its codes are for blocks of 0 rows");
  GainRange *ranges = NEW(setup->pool, GainRange, geometry->n_modules);
  for (int32_t module = 0; module < geometry->n_modules; module++)
    ranges[module] = range_of_module(setup, file, module, geometry->on_host[module].layer);
  ChargeScale *scales = NEW(setup->pool, ChargeScale, geometry->n_layers);
  for (int32_t layer = 0; layer < geometry->n_layers; layer++)
    scales[layer] = (ChargeScale){chosen->vcal_gain[layer], chosen->vcal_offset[layer],
                                  chosen->min_pixel_charge[layer]};
  *(CalibrationArgs *)setup->state =
      (CalibrationArgs){.coding = file->coding,
                        .codes = CONSTANT_ARRAY(setup, file->codes, file->n_bytes),
                        .ranges = CONSTANT_ARRAY(setup, ranges, geometry->n_modules),
                        .scales = CONSTANT_ARRAY(setup, scales, geometry->n_layers)};
}

static void run(RfWork *work) {
  CalibrationArgs args = *(const CalibrationArgs *)work->state;
  args.n_masked = work->counters;
  rf_work_input(work, 0, AS(CountedPixels, &args.pixels));
  rf_work_annotate(work, 0, AS(PixelCharges, &args.calibrated));
  calibrate_pixels(work->on, args.pixels.rows.count, &args);
}

const RfModule calibration_module = {
    .name = "calibration",
    .summary = "Turns the counts of CMS's pixels into electrons, and masks dead and noisy ones",
    .inputs = (const RfInput[]){{"pixels", &pixels_type, VIEW_OF(CountedPixels)}, {0}},
    .outputs = (const RfOutput[]){{&pixels_type, VIEW_OF(PixelCharges), .annotates = true}, {0}},
    .params = params,
    .params_size = sizeof(CalibrationParams),
    .state_size = sizeof(CalibrationArgs),
    .counters = "masked",
    .prepare = prepare,
    .run = run,
};
