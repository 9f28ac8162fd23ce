// Turns a crossing into a hit: a smeared position, and the size and charge of its pixel cluster.
#include "modules/simulation/tracker/simulator.h"

// The cluster's length along one axis, in eighths of a pixel: 8 for each pixel that the path
// touches, less 8 |first - last| / (first + last) for the path's lengths in the two end pixels.
// It is negative if the path reaches the sensor's edge.
static int16_t cluster_size(double middle, double length, double half_sensor, double pitch) {
  const float n_pitches = (float)(2 * half_sensor / pitch);
  const float from = max_f32((float)((half_sensor + middle - length / 2) / pitch), 0);
  const float to = min_f32((float)((half_sensor + middle + length / 2) / pitch), n_pitches);
  const int32_t first = (int32_t)from, last = (int32_t)to;
  const float in_first = (float)(first + 1) - from, in_last = to - (float)last;
  const float imbalance = last > first ? fabsf(in_first - in_last) / (in_first + in_last) : 0;
  const int32_t size = 8 * min_i32(last - first + 1, INT16_MAX / 8) - (int32_t)(8 * imbalance);
  return (int16_t)(from < 1 || to > n_pitches - 1 ? -size : size);
}

void record_crossing(SimulatedEvent *event, int32_t particle, int32_t sensor, Crossing crossing) {
  const SimulatorParams *params = event->params;
  const Sensor *shape = &event->detector->sensors[sensor];
  const double depth = params->sensor_thickness;
  const double along_x = depth * fabs(crossing.slope_x), along_y = depth * fabs(crossing.slope_y);
  const double path = sqrt(depth * depth + along_x * along_x + along_y * along_y);
  SimulatedHit *hit = APPEND(event->pool, event->hits, event->n_hits);
  *hit = (SimulatedHit){.crossing = crossing,
                        .sensor = sensor,
                        .particle = particle,
                        .size_x = cluster_size(crossing.x, along_x, shape->half_x, params->pitch_x),
                        .size_y = cluster_size(crossing.y, along_y, shape->half_y, params->pitch_y),
                        .charge = (int32_t)fmin(params->charge_per_cm * path, INT32_MAX)};
  hit->x_local = (float)(crossing.x + shape->design.resolution_x * random_gaussian(&event->random));
  hit->y_local = (float)(crossing.y + shape->design.resolution_y * random_gaussian(&event->random));
  if (particle >= 0) event->particles[particle].n_hits++;
}

// Noise looks like a crossing at a random place and angle.
void record_noise(SimulatedEvent *event, const Surface *surface) {
  const int32_t sensor = surface->first_sensor + random_index(&event->random, surface->n_sensors);
  const Sensor *shape = &event->detector->sensors[sensor];
  Crossing crossing;
  crossing.x = random_between(&event->random, -shape->half_x, shape->half_x);
  crossing.y = random_between(&event->random, -shape->half_y, shape->half_y);
  crossing.slope_x = random_gaussian(&event->random);
  crossing.slope_y = random_gaussian(&event->random);
  record_crossing(event, -1, sensor, crossing);
}
