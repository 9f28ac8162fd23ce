// Shares each crossing's charge among the pixels along its path. The charge does not fluctuate, and
// drifts only by the shift that the source will undo.
#include "modules/simulation/tracker/pixels.h"

#include <stdlib.h>

#include "modules/pixels/pixel_file.h"

static PixelAxis axis_of(RfPool *pool, PixelAxis axis) {
  const char *fault = lay_out_pixels(pool, &axis);
  if (fault) rf_fail(RF_USAGE, "simulation: in a module, %s", fault);
  return axis;
}

static double given_or(const float *by_layer, const Sensor *sensor, double otherwise) {
  return by_layer && by_layer[sensor->layer] != 0 ? (double)by_layer[sensor->layer] : otherwise;
}

void build_pixel_detector(RfSimulation *simulation, ChipSize chip, LayerSensors given) {
  RfPool *pool = simulation->pool;
  const SimulatorParams *params = simulation->params;
  PixelDetector *state = simulation->state;
  const ModuleFile frames = simulate_modules(simulation);
  PixelModuleFile table;
  rf_allocate_view(pool, pixel_modules_file.type, "thickness pitch_x pitch_y half_x half_y",
                   frames.rows.count, AS(PixelModuleFile, &table));
  memcpy(&table, &frames, sizeof frames);
  state->grids = NEW(pool, PixelGrid, frames.rows.count);
  for (int32_t row = 0; row < frames.rows.count; row++) {
    const Sensor *sensor = &state->detector.sensors[row];
    PixelGrid *grid = &state->grids[row];
    grid->thickness = given_or(given.thickness, sensor, params->sensor_thickness);
    table.thickness[row] = (float)grid->thickness;
    table.pitch_x[row] = (float)given_or(given.pitch_x, sensor, params->pitch_x);
    table.pitch_y[row] = (float)given_or(given.pitch_y, sensor, params->pitch_y);
    table.half_x[row] = (float)given_or(given.half_x, sensor, sensor->half_x);
    table.half_y[row] = (float)given_or(given.half_y, sensor, sensor->half_y);
    grid->x = axis_of(pool, (PixelAxis){.chip = chip.rows,
                                        .pitch = table.pitch_x[row],
                                        .half = table.half_x[row],
                                        .shift = (float)given_or(given.shift_x, sensor, 0)});
    grid->y = axis_of(pool, (PixelAxis){.chip = chip.columns,
                                        .big_ends = true,
                                        .pitch = table.pitch_y[row],
                                        .half = table.half_y[row],
                                        .shift = (float)given_or(given.shift_y, sensor, 0)});
  }
  state->modules = table;
}

static double local_at(const PixelAxis *axis, int32_t pitches) {
  return (double)axis->pitch * pitches - (double)axis->half + (double)axis->shift;
}

// Or the nearest one, beyond the sensor.
static int32_t pixel_at(const PixelAxis *axis, double position) {
  int32_t low = 0;
  for (int32_t count = axis->count; count > 1; count -= count / 2)
    if (local_at(axis, borders_of(axis, low + count / 2).low) <= position) low += count / 2;
  return low;
}

// How much of a charge that is spread evenly about a position falls on a pixel.
static double share_of(const PixelAxis *axis, int32_t pixel, double position, double spread) {
  const PixelBorders borders = borders_of(axis, pixel);
  const double low = fmax(local_at(axis, borders.low), position - spread);
  return fmax(fmin(local_at(axis, borders.high), position + spread) - low, 0) / (2 * spread);
}

typedef struct {
  RfPool *pool;
  int32_t count, first_of_hit;
  FiredPixel *items;
} Deposits;

// A path comes back only to the pixels that it has just left.
static void deposit(Deposits *deposits, FiredPixel pixel) {
  enum { RECENT = 8 };
  for (int32_t i = deposits->count - 1;
       i >= max_i32(deposits->first_of_hit, deposits->count - RECENT); i--)
    if (deposits->items[i].row == pixel.row && deposits->items[i].column == pixel.column) {
      deposits->items[i].charge += pixel.charge;
      return;
    }
  *APPEND(deposits->pool, deposits->items, deposits->count) = pixel;
}

static void deposit_hit(const SimulatorParams *params, const PixelGrid *grid,
                        const SimulatedHit *hit, Deposits *deposits) {
  enum { FEWEST_STEPS = 4, STEPS_IN_A_PIXEL = 4, MOST_STEPS = 400 };
  const double along_x = grid->thickness * hit->crossing.slope_x;
  const double along_y = grid->thickness * hit->crossing.slope_y;
  const double n_pixels =
      fabs(along_x) / (double)grid->x.pitch + fabs(along_y) / (double)grid->y.pitch;
  const int n_steps = (int)fmin(FEWEST_STEPS + STEPS_IN_A_PIXEL * n_pixels, MOST_STEPS);
  const double spread = params->charge_spread;
  deposits->first_of_hit = deposits->count;
  for (int step = 0; step < n_steps; step++) {
    const double depth = (step + 0.5) / n_steps - 0.5;
    const double x = hit->crossing.x + depth * along_x, y = hit->crossing.y + depth * along_y;
    const int32_t first_row = pixel_at(&grid->x, x - spread);
    const int32_t last_row = pixel_at(&grid->x, x + spread);
    const int32_t last_column = pixel_at(&grid->y, y + spread);
    for (int32_t column = pixel_at(&grid->y, y - spread); column <= last_column; column++)
      for (int32_t row = first_row; row <= last_row; row++)
        deposit(deposits,
                (FiredPixel){hit->sensor, column, row, hit->particle,
                             share_of(&grid->x, row, x, spread) *
                                 share_of(&grid->y, column, y, spread) * hit->charge / n_steps});
  }
}

static int by_address(const FiredPixel *a, const FiredPixel *b) {
  if (a->sensor != b->sensor) return a->sensor - b->sensor;
  return a->column != b->column ? a->column - b->column : a->row - b->row;
}

static int by_address_and_falling_charge(const void *first, const void *second) {
  const FiredPixel *a = first, *b = second;
  if (by_address(a, b)) return by_address(a, b);
  return a->charge == b->charge ? a->particle - b->particle : a->charge > b->charge ? -1 : 1;
}

const FiredPixel *fire_pixels(const RfSimulation *simulation, const SimulatedEvent *event,
                              int32_t *count) {
  const PixelGrid *grids = ((const PixelDetector *)simulation->state)->grids;
  Deposits deposits = {.pool = event->pool};
  for (int32_t i = 0; i < event->n_hits; i++)
    deposit_hit(event->params, &grids[event->hits[i].sensor], &event->hits[i], &deposits);
  FiredPixel *pixels = deposits.items;
  if (pixels) qsort(pixels, (size_t)deposits.count, sizeof *pixels, by_address_and_falling_charge);
  *count = 0;
  for (int32_t i = 0; i < deposits.count;) {
    FiredPixel pixel = pixels[i++];
    while (i < deposits.count && !by_address(&pixel, &pixels[i]))
      pixel.charge += pixels[i++].charge;
    pixel.charge = fmin(round(pixel.charge), INT32_MAX);
    if (pixel.charge >= event->params->readout_threshold) pixels[(*count)++] = pixel;
  }
  return pixels;
}

static void make_geometry(RfSimulation *simulation) {
  const PixelDetector *state = simulation->state;
  const PixelsParams *source = simulation->source_params;
  build_pixel_detector(simulation, chips_of(source), source->sensors);
  rf_simulation_put(simulation, &pixel_modules_file, AS(PixelModuleFile, &state->modules));
}

static void make_event(RfSimulation *simulation, uint64_t seed, int64_t number) {
  const PixelsParams *source = simulation->source_params;
  const PixelModuleFile *modules = &((const PixelDetector *)simulation->state)->modules;
  const SimulatedEvent event = simulate_crossings(simulation, seed, number);
  put_truth(simulation, &event);
  int32_t count;
  const FiredPixel *pixels = fire_pixels(simulation, &event, &count);
  PixelFile table;
  rf_allocate_view(simulation->pool, pixels_file.type,
                   modules->layer_id ? "module volume_id layer_id row column charge particle"
                                     : "module row column charge particle",
                   count, AS(PixelFile, &table));
  for (int32_t i = 0; i < count; i++) {
    table.module[i] = pixels[i].sensor;
    table.row[i] = pixels[i].row;
    table.column[i] = pixels[i].column;
    table.charge[i] = pixels[i].charge / source->charge_scale;
    table.particle[i] = pixels[i].particle;
    if (!table.layer_id) continue;
    table.volume_id[i] = modules->volume_id[pixels[i].sensor];
    table.layer_id[i] = modules->layer_id[pixels[i].sensor];
  }
  rf_simulation_put(simulation, &pixels_file, AS(PixelFile, &table));
}

const RfSimulator fired_pixel_simulator = {pixel_simulator_params + FIRED_PIXEL_PARAMS,
                                           sizeof(SimulatorParams), sizeof(PixelDetector),
                                           make_geometry, make_event};
