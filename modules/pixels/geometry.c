#include "modules/pixels/geometry.h"

static const RfTableType module_file_type = {"modules", "Pixel modules",
                                             COLUMNS(PIXEL_MODULE_FILE_COLUMNS)};

const RfFileTable pixel_modules_file = {"modules", FILE_GEOMETRY, &module_file_type,
                                        .required = "module x y z r_xx r_xy r_xz r_yx r_yy r_yz",
                                        .identifiers = "module"};

const char *lay_out_pixels(RfPool *pool, PixelAxis *axis) {
  const double pitches = round(2 * (double)axis->half / (double)axis->pitch);
  if (!(axis->pitch > 0 && pitches >= 1 && pitches <= MAX_PIXELS_ON_AXIS))
    return rf_text(pool, "a half-length of %g cm and a pitch of %g cm do not make 1 to %d pixels",
                   (double)axis->half, (double)axis->pitch, MAX_PIXELS_ON_AXIS);
  axis->count = axis->pitches = (int32_t)pitches;
  if (!axis->chip) return NULL;
  const int32_t n_chips = (axis->pitches + 2) / (axis->chip + 2);
  axis->count = n_chips * axis->chip;
  if (axis->count && borders_of(axis, axis->count - 1).high == axis->pitches) return NULL;
  return rf_text(pool, "%d pitches are no whole number of chips of %d pixels with big borders",
                 axis->pitches, axis->chip);
}

static float origin_along(const ModuleFrame *frame, Vector axis) {
  return -(frame->centre.x * axis.x + frame->centre.y * axis.y + frame->centre.z * axis.z);
}

Vector normal_of(const ModuleFrame *frame) {
  const Vector a = frame->axis_x, b = frame->axis_y;
  return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

Vector origin_in(const ModuleFrame *frame) {
  return (Vector){origin_along(frame, frame->axis_x), origin_along(frame, frame->axis_y),
                  origin_along(frame, normal_of(frame))};
}

typedef struct {
  RfSetup *setup;
  const KnownModule *module;
} Reading;

static _Noreturn void reject_module_row(Reading at, const char *cause) {
  const HitsState *state = at.setup->state;
  rf_setup_reject_row(at.setup, state->modules_table, at.module->row, "module %s: %s",
                      identifier_text(at.setup->pool, at.module->identifier), cause);
}

static float value_or(Reading at, const float *column, const float *by_layer, float otherwise) {
  if (by_layer && by_layer[at.module->layer] != 0) return by_layer[at.module->layer];
  return column ? column[at.module->row] : otherwise;
}

static float needed_value(Reading at, const char *name, const float *column,
                          const float *by_layer) {
  const float value = value_or(at, column, by_layer, NAN);
  if (isnan(value))
    reject_module_row(at,
                      rf_text(at.setup->pool,
                              "no column '%s', and the source's parameter of that name is 0 for "
                              "its layer; give one of them",
                              name));
  return value;
}

typedef struct {
  const char *name, *pitch_name, *half_name;
  const float *pitch, *half, *shift, *width, *origin, *sigma[N_SIGMAS];
  const float *layer_pitch, *layer_half, *layer_shift;
} AxisColumns;

// clang-format off
#define AXIS_COLUMNS(file, given, axis) \
  {#axis, "pitch_" #axis, "half_" #axis, (file)->pitch_##axis, (file)->half_##axis, \
   (file)->shift_##axis, (file)->width_##axis, (file)->origin_##axis, \
   {(file)->sigma_##axis##_multi, (file)->sigma_##axis##_single, (file)->sigma_##axis##_big, \
   (file)->sigma_##axis##_edge}, (given).pitch_##axis, (given).half_##axis, (given).shift_##axis}
// clang-format on

// `axis` comes with its chips, and with the origin that the module's frame gives.
static PixelAxis read_axis(Reading at, const AxisColumns *columns, PixelAxis axis) {
  axis.pitch = needed_value(at, columns->pitch_name, columns->pitch, columns->layer_pitch);
  axis.half = needed_value(at, columns->half_name, columns->half, columns->layer_half);
  axis.shift = value_or(at, columns->shift, columns->layer_shift, 0);
  axis.width = value_or(at, columns->width, NULL, 2 * axis.shift);
  axis.origin = value_or(at, columns->origin, NULL, axis.origin);
  const char *fault = lay_out_pixels(at.setup->pool, &axis);
  for (int kind = 0; kind < N_SIGMAS && !fault; kind++) {
    axis.sigma[kind] = value_or(at, columns->sigma[kind], NULL, binary_sigma(axis.pitch));
    if (!(axis.sigma[kind] > 0)) fault = "each sigma must be above 0";
  }
  if (fault) reject_module_row(at, rf_text(at.setup->pool, "along %s, %s", columns->name, fault));
  return axis;
}

void publish_pixel_geometry(RfSetup *setup, const RfFileTable *table, const PixelModuleFile *file,
                            ChipSize chip, LayerSensors given) {
  PixelSourceState *state = setup->state;
  HitsState *hits = &state->hits;
  ModuleFile frames;
  memcpy(&frames, file, sizeof frames);
  index_layers(setup);
  take_modules(setup, table, frames);
  const int32_t count = hits->index.n_modules;
  if (hits->index.modules[0].layer < 0) rf_setup_reject_row(setup, table, -1, "no column 'layer'");

  const AxisColumns x = AXIS_COLUMNS(file, given, x), y = AXIS_COLUMNS(file, given, y);
  PixelModule *modules = NEW(setup->pool, PixelModule, count);
  GridSize *sizes = NEW(setup->pool, GridSize, count);
  for (int32_t i = 0; i < count; i++) {
    const Reading at = {setup, &hits->index.modules[i]};
    const Vector origin = origin_in(&hits->places[i]);
    PixelModule *module = &modules[i];
    module->x = read_axis(at, &x, (PixelAxis){.chip = chip.rows, .origin = origin.x});
    module->y =
        read_axis(at, &y, (PixelAxis){.chip = chip.columns, .big_ends = true, .origin = origin.y});
    module->thickness = needed_value(at, "thickness", file->thickness, given.thickness);
    module->origin_z = value_or(at, file->origin_z, NULL, origin.z);
    module->layer = at.module->layer;
    sizes[i] = (GridSize){module->x.count, module->y.count};
  }
  state->sizes = sizes;
  *NEW_CONSTANT(setup, PixelGeometry) = state->geometry =
      (PixelGeometry){hits->n_layers,
                      count,
                      CONSTANT_ARRAY(setup, modules, count),
                      hits->frames,
                      hits->module_ids,
                      hits->module_numbers,
                      modules,
                      hits->beam_spot};
  publish_geometry(setup);
}
