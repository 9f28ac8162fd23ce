#include "modules/following/field.h"

#include <stdlib.h>

#include "kernels/following/field.h"
#include "modules/following/coil.h"
#include "modules/tracking/hit_files.h"

#define GEV_PER_CM_PER_TESLA 0.00299792458f

static Vector vector_of(RfFloats list) {
  return (Vector){list.items[0], list.items[1], list.items[2]};
}

void check_field_params(RfSetup *setup, const FieldParams *params) {
  if (params->b_field == 0)
    rf_setup_reject(setup, "b_field", "following needs a field, since momentum decides scattering");
  if (params->field_centre.count != 3) rf_setup_reject(setup, "field_centre", "expected [x, y, z]");
  if (params->coil_centre.count != 3) rf_setup_reject(setup, "coil_centre", "expected [x, y, z]");
  if ((params->coil_length > 0) != (params->coil_radius > 0))
    rf_setup_reject(setup, params->coil_length > 0 ? "coil_length" : "coil_radius",
                    "a coil needs both coil_length and coil_radius");
}

// The tracker as the map's centre sees it.
typedef struct {
  float max_r, min_z, max_z;
} Extent;

static Extent extent_about(const Tracker *tracker, Vector centre) {
  return (Extent){tracker->max_r + sqrtf(centre.x * centre.x + centre.y * centre.y),
                  tracker->min_z - centre.z, tracker->max_z - centre.z};
}

// ---- A table ----

typedef struct {
  const RfFileTable *table;
  FieldFile file;
  float cm; // in the file's unit of length
} MapFile;

// Evenly spaced values, in the file's unit.
typedef struct {
  int32_t count;
  float first, step;
} GridAxis;

static int by_value(const void *first, const void *second) {
  const float a = *(const float *)first, b = *(const float *)second;
  return (a > b) - (a < b);
}

static GridAxis axis_of(RfSetup *setup, const MapFile *map, const float *values, const char *name) {
  const int32_t n_rows = map->file.rows.count;
  float *sorted = NEW(setup->pool, float, n_rows + 1);
  for (int32_t row = 0; row < n_rows; row++) sorted[row] = values[row];
  qsort(sorted, (size_t)n_rows, sizeof *sorted, by_value);
  int32_t count = 0;
  for (int32_t row = 0; row < n_rows; row++)
    if (row == 0 || sorted[row] != sorted[count - 1]) sorted[count++] = sorted[row];
  if (count < 2)
    rf_setup_reject_row(setup, map->table, -1, "a map needs at least two values of %s", name);
  const GridAxis axis = {count, sorted[0], (sorted[count - 1] - sorted[0]) / (float)(count - 1)};
  for (int32_t i = 1; i < count; i++)
    if (!(fabsf((sorted[i] - axis.first) / axis.step - (float)i) < 0.01f))
      rf_setup_reject_row(setup, map->table, -1,
                          "the %d values of %s from %g to %g are not evenly spaced: %g follows %g",
                          count, name, (double)axis.first, (double)sorted[count - 1],
                          (double)sorted[i], (double)sorted[i - 1]);
  return axis;
}

static int32_t place_on(GridAxis axis, float value) {
  return (int32_t)((value - axis.first) / axis.step + 0.5f);
}

// A map that begins at z = 0 is half of a symmetric one.
static Field read_map(RfSetup *setup, const MapFile *map) {
  const FieldFile *file = &map->file;
  const GridAxis r = axis_of(setup, map, file->r, "r"), z = axis_of(setup, map, file->z, "z");
  if (r.first < 0) rf_setup_reject_row(setup, map->table, -1, "r is negative: %g", (double)r.first);
  if ((int64_t)r.count * z.count > file->rows.count)
    rf_setup_reject_row(setup, map->table, -1,
                        "%d rows do not fill the grid of %d values of r by %d of z",
                        file->rows.count, r.count, z.count);
  const int32_t mirrored = z.first == 0 ? z.count - 1 : 0;
  FieldPoint *points = NEW(setup->pool, FieldPoint, (int64_t)r.count * (z.count + mirrored));
  bool *seen = NEW(setup->pool, bool, r.count *z.count);
  for (int32_t row = 0; row < file->rows.count; row++) {
    const int32_t i = place_on(r, file->r[row]), j = place_on(z, file->z[row]);
    if (seen[j * r.count + i])
      rf_setup_reject_row(setup, map->table, row, "the point r = %g, z = %g is listed twice",
                          (double)file->r[row], (double)file->z[row]);
    seen[j * r.count + i] = true;
    const FieldPoint b = {GEV_PER_CM_PER_TESLA * file->br[row],
                          GEV_PER_CM_PER_TESLA * file->bz[row]};
    if (mirrored) points[(mirrored - j) * r.count + i] = (FieldPoint){-b.br, b.bz};
    points[(mirrored + j) * r.count + i] = b;
  }
  return (Field){.map = points,
                 .n_r = r.count,
                 .n_z = z.count + mirrored,
                 .first_r = r.first / map->cm,
                 .first_z = (z.first - (float)mirrored * z.step) / map->cm,
                 .r_per_cm = map->cm / r.step,
                 .z_per_cm = map->cm / z.step};
}

static void warn_of_doubtful_map(RfSetup *setup, const Field *field, const Tracker *tracker) {
  const Extent needed = extent_about(tracker, field->centre);
  const Extent has = {field->first_r + (float)(field->n_r - 1) / field->r_per_cm, field->first_z,
                      field->first_z + (float)(field->n_z - 1) / field->z_per_cm};
  const float slack = tracker->edge_margin + 0.01f * needed.max_r;
  if (has.max_r + slack < needed.max_r || has.min_z - slack > needed.min_z ||
      has.max_z + slack < needed.max_z)
    rf_setup_warn(setup,
                  "the field's map reaches r = %g cm and z = %g to %g cm, which is less than the "
                  "layers do; beyond that its edge is taken. Check its units",
                  (double)has.max_r, (double)has.min_z, (double)has.max_z);
  if (field->first_r > slack + 0.5f / field->r_per_cm)
    rf_setup_warn(setup, "the field's map begins at r = %g cm; within that its edge is taken",
                  (double)field->first_r);
  if (has.max_r > 8 * needed.max_r && has.max_z - has.min_z > 8 * (needed.max_z - needed.min_z))
    rf_setup_warn(
        setup,
        "the field's map reaches r = %g cm, far beyond the layers; if it is in mm, give r "
        "and z a `scale` in the source's tables.field.columns",
        (double)has.max_r);
  const float central = field_at(field, 0, 0, 0).z;
  if (!(fabsf(central / field->uniform - 1) < 0.1f))
    rf_setup_warn(setup,
                  "the field's map has %g T at the origin, but seeds are made with b_field, which "
                  "is %g T; check that the map is in tesla, or set shared.b_field=%.4g",
                  (double)(central / GEV_PER_CM_PER_TESLA),
                  (double)(field->uniform / GEV_PER_CM_PER_TESLA), (double)central);
}

static bool find_map(RfSetup *setup, MapFile *map) {
  MapFile acts = {&acts_field_file, .cm = 10};
  *map = (MapFile){&field_file, .cm = 1};
  const bool has_table = rf_setup_table(setup, map->table, AS(FieldFile, &map->file));
  if (!rf_setup_table(setup, acts.table, AS(FieldFile, &acts.file))) return has_table;
  if (has_table)
    rf_setup_reject_row(setup, map->table, -1, "there is a field.txt too; keep one of the two");
  *map = acts;
  return true;
}

// ---- A coil ----

// The grid is so fine that it departs from the formula by less than 1e-3.
static Field map_coil(RfPool *pool, const FieldParams *params, const Tracker *tracker) {
  enum { N_R = 33, N_Z = 129 };
  const Extent extent = extent_about(tracker, vector_of(params->coil_centre));
  FieldPoint *points = NEW(pool, FieldPoint, N_R * N_Z);
  const Field field = {points,
                       N_R,
                       N_Z,
                       .first_z = extent.min_z,
                       .r_per_cm = (N_R - 1) / extent.max_r,
                       .z_per_cm = (N_Z - 1) / (extent.max_z - extent.min_z)};
  const float scale =
      params->b_field / coil_shape(params->coil_length, params->coil_radius, 0, 0).bz;
  for (int32_t j = 0; j < N_Z; j++)
    for (int32_t i = 0; i < N_R; i++) {
      const CoilField b =
          coil_shape(params->coil_length, params->coil_radius, (float)i / field.r_per_cm,
                     field.first_z + (float)j / field.z_per_cm);
      points[j * N_R + i] = (FieldPoint){scale * b.br, scale * b.bz};
    }
  return field;
}

Field make_field(RfSetup *setup, const FieldParams *params, const Tracker *tracker) {
  MapFile map;
  const bool from_table = find_map(setup, &map);
  if (!from_table && params->coil_length == 0) return (Field){.uniform = params->b_field};
  Field field = from_table ? read_map(setup, &map) : map_coil(setup->pool, params, tracker);
  field.centre = vector_of(from_table ? params->field_centre : params->coil_centre);
  field.uniform = params->b_field;
  field.short_step = params->field_short_step;
  if (from_table) warn_of_doubtful_map(setup, &field, tracker);
  field.map = CONSTANT_ARRAY(setup, field.map, (int64_t)field.n_r * field.n_z);
  return field;
}
