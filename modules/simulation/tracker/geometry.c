// Places the sensors that the simulator's `barrels`, `disks` and `rings` describe.
#include <stdlib.h>

#include "modules/simulation/tracker/simulator.h"

static Triple cross(Triple a, Triple b) {
  return (Triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static Triple turned(Triple vector, double sine, double cosine) {
  return (Triple){cosine * vector.x - sine * vector.y, sine * vector.x + cosine * vector.y,
                  vector.z};
}

// Takes a sensor that is described at azimuth 0 to the given place of `count` around the beam.
static void add_sensor(RfPool *pool, SimulatedDetector *detector, Sensor sensor, int32_t place,
                       int32_t count) {
  double sine, cosine;
  sincos_f64(2 * PI_F64 * place / count, &sine, &cosine);
  sensor.centre = turned(sensor.centre, sine, cosine);
  sensor.axis_x = turned(sensor.axis_x, sine, cosine);
  sensor.axis_y = turned(sensor.axis_y, sine, cosine);
  sensor.normal = cross(sensor.axis_x, sensor.axis_y);
  *APPEND(pool, detector->sensors, detector->n_sensors) = sensor;
}

static void add_ring(RfPool *pool, SimulatedDetector *detector, int32_t first, int32_t stride,
                     int32_t count) {
  double r_low = INFINITY_F64, r_high = 0, z_low = INFINITY_F64, z_high = -INFINITY_F64;
  for (int32_t place = 0; place < count; place++) {
    const Sensor *sensor = &detector->sensors[first + place * stride];
    for (int point = 0; point < 9; point++) { // corners, the middles of edges and the centre
      const int across = point % 3 - 1, along = point / 3 - 1;
      Triple at = plus(sensor->centre, across * sensor->half_x, sensor->axis_x);
      at = plus(at, along * sensor->half_y, sensor->axis_y);
      const double r = sqrt(at.x * at.x + at.y * at.y);
      r_low = fmin(r_low, r), r_high = fmax(r_high, r);
      z_low = fmin(z_low, at.z), z_high = fmax(z_high, at.z);
    }
  }
  detector->max_r = fmax(detector->max_r, r_high);
  detector->max_z = fmax(detector->max_z, fmax(-z_low, z_high));
  const double half_angle = atan2_f64(detector->sensors[first].half_x, r_low);
  *APPEND(pool, detector->rings, detector->n_rings) =
      (Ring){.first = first,
             .stride = stride,
             .count = count,
             .reach = 1 + (int32_t)(half_angle * count / (2 * PI_F64)),
             .r = (r_high + r_low) / 2,
             .z = (z_high + z_low) / 2,
             .half_r = (r_high - r_low) / 2,
             .half_z = (z_high - z_low) / 2};
}

// Modules are numbered ladder by ladder, and the odd ladders are the inner ones.
static void add_barrel(RfPool *pool, SimulatedDetector *detector, int32_t layer,
                       const BarrelDesign *barrel) {
  const int32_t first = detector->n_sensors;
  for (int32_t ladder = 0; ladder < barrel->ladders; ladder++)
    for (int32_t module = 0; module < barrel->modules; module++) {
      const Sensor sensor = {.centre = {barrel->radius + (ladder % 2 ? -1 : 1) * barrel->stagger, 0,
                                        (module - (barrel->modules - 1) / 2.0) * barrel->spacing},
                             .axis_x = {0, 1, 0},
                             .axis_y = {0, 0, 1},
                             .half_x = barrel->width / 2,
                             .half_y = barrel->length / 2,
                             .layer = layer};
      add_sensor(pool, detector, sensor, ladder, barrel->ladders);
    }
  for (int32_t module = 0; module < barrel->modules; module++)
    add_ring(pool, detector, first + module, barrel->modules, barrel->ladders);
}

// A disk at negative z is the mirror image of one at positive z.
static void add_disk_ring(RfPool *pool, SimulatedDetector *detector, int32_t layer, double disk_z,
                          const RingDesign *ring) {
  const int32_t first = detector->n_sensors;
  const double side = disk_z < 0 ? -1 : 1, degree = PI_F64 / 180;
  double sin_tilt, cos_tilt, sin_blade, cos_blade;
  sincos_f64(ring->tilt * degree, &sin_tilt, &cos_tilt);
  sincos_f64(ring->blade_angle * degree, &sin_blade, &cos_blade);
  for (int32_t module = 0; module < ring->modules; module++) {
    const double offset = ring->z_offset + (module % 2 ? -1 : 1) * ring->stagger;
    const Sensor sensor = {
        .centre = {ring->radius, 0, disk_z + side * offset},
        .axis_x = {-sin_blade * sin_tilt, cos_blade, side * sin_blade * cos_tilt},
        .axis_y = {cos_tilt, 0, side * sin_tilt},
        .half_x = ring->width / 2,
        .half_y = ring->length / 2,
        .layer = layer};
    add_sensor(pool, detector, sensor, module, ring->modules);
  }
  add_ring(pool, detector, first, 1, ring->modules);
}

static RfNames names_of(RfRecords records) { return (RfNames){records.count, records.names}; }

static void check_names(RfPool *pool, const char *param, RfRecords designs, RfRecords layers,
                        LayerShape shape) {
  for (int32_t i = 0; i < designs.count; i++) {
    const char *name = designs.names[i];
    const int layer = rf_find_name(names_of(layers), name);
    if (layer < 0)
      rf_fail(RF_USAGE, "simulation.%s.%s: no layer has this name; %s", param, name,
              rf_suggest(pool, name, names_of(layers)));
    if (((const Layer *)layers.items)[layer].shape != (int32_t)shape)
      rf_fail(RF_USAGE, "simulation.%s.%s: `layers` gives this layer another shape", param, name);
  }
}

static SensorDesign completed(const SimulatorParams *params, SensorDesign own) {
  return (SensorDesign){own.resolution_x > 0 ? own.resolution_x : params->resolution_x,
                        own.resolution_y > 0 ? own.resolution_y : params->resolution_y,
                        own.material > 0 ? own.material : params->sensor_material};
}

static void add_layer(RfPool *pool, SimulatedDetector *detector, const SimulatorParams *params,
                      int32_t layer, const char *name) {
  const int barrel = rf_find_name(names_of(params->barrels), name);
  const int disk = rf_find_name(names_of(params->disks), name);
  if (barrel < 0 && disk < 0) return;
  Surface *surface = barrel >= 0 ? APPEND(pool, detector->barrels, detector->n_barrels)
                                 : APPEND(pool, detector->disks, detector->n_disks);
  *surface = (Surface){.first_sensor = detector->n_sensors, .first_ring = detector->n_rings};
  SensorDesign sensor;
  if (barrel >= 0) {
    const BarrelDesign *design = (const BarrelDesign *)params->barrels.items + barrel;
    surface->position = design->radius;
    sensor = design->sensor;
    add_barrel(pool, detector, layer, design);
  } else {
    const DiskDesign *design = (const DiskDesign *)params->disks.items + disk;
    const int32_t *rings = design->rings.items;
    surface->position = design->z;
    sensor = design->sensor;
    for (int32_t i = 0; i < design->rings.count; i++)
      add_disk_ring(pool, detector, layer, design->z,
                    (const RingDesign *)params->rings.items + rings[i]);
  }
  for (int32_t i = surface->first_sensor; i < detector->n_sensors; i++)
    detector->sensors[i].design = completed(params, sensor);
  surface->n_sensors = detector->n_sensors - surface->first_sensor;
  surface->n_rings = detector->n_rings - surface->first_ring;
}

static int by_position(const void *first, const void *second) {
  const Surface *a = first, *b = second;
  if (a->position != b->position) return a->position < b->position ? -1 : 1;
  return a->first_sensor - b->first_sensor;
}

void build_detector(RfPool *pool, const SimulatorParams *params, RfRecords layers,
                    SimulatedDetector *detector) {
  if ((params->coil_length > 0) != (params->coil_radius > 0) || params->coil_centre.count != 3)
    rf_fail(RF_USAGE,
            "simulation: a coil needs coil_length, coil_radius and a coil_centre [x, y, z]");
  if (params->b_field == 0 && (params->coil_length > 0 || params->material_loss > 0))
    rf_fail(RF_USAGE, "simulation: a coil and material_loss need a b_field that is not 0");
  check_names(pool, "barrels", params->barrels, layers, SHAPE_BARREL);
  check_names(pool, "disks", params->disks, layers, SHAPE_DISK);
  for (int32_t layer = 0; layer < layers.count; layer++)
    add_layer(pool, detector, params, layer, layers.names[layer]);
  if (detector->n_sensors == 0)
    rf_fail(RF_USAGE, "the pixel simulator has no sensors: describe them under the source's "
                      "`simulation` key, in `barrels` or `disks`");
  const SupportDesign *supports = params->supports.items;
  for (int32_t i = 0; i < params->supports.count; i++)
    *APPEND(pool, detector->barrels, detector->n_barrels) =
        (Surface){supports[i].radius, detector->n_sensors + i, .material = supports[i].material};
  if (detector->n_barrels)
    qsort(detector->barrels, (size_t)detector->n_barrels, sizeof(Surface), by_position);
  if (detector->n_disks)
    qsort(detector->disks, (size_t)detector->n_disks, sizeof(Surface), by_position);
}
