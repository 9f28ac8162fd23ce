// Finds the surface that a track crosses next. It meets barrels in the order of their radii and
// disks in that of their z, so a place in each list says which are still to come.
#pragma once

#include "kernels/following/helix.h"

typedef struct {
  int32_t sense;     // 1 with the flight, -1 against it; also the step through the barrels
  int32_t disk_step; // through the disks
  int32_t barrel, disk;
} Route;

enum { NO_SURFACE = -1 };

typedef struct {
  int32_t surface;
  double path;
} Crossing;

FORMULA Route start_route(const Tracker *tracker, const Helix *at, int32_t sense) {
  const int32_t disk_step = at->cot >= 0 ? sense : -sense;
  const Route route = {sense, disk_step, sense > 0 ? 0 : tracker->n_barrels - 1,
                       disk_step > 0 ? tracker->n_barrels : tracker->n_surfaces - 1};
  return route;
}

FORMULA bool is_to_come(const Tracker *tracker, const Route *route, int32_t surface) {
  return surface < tracker->n_barrels ? (surface - route->barrel) * route->sense >= 0
                                      : (surface - route->disk) * route->disk_step >= 0;
}

FORMULA void pass_surface(const Tracker *tracker, Route *route, int32_t surface) {
  if (!is_to_come(tracker, route, surface)) return;
  if (surface < tracker->n_barrels)
    route->barrel = surface + route->sense;
  else
    route->disk = surface + route->disk_step;
}

// `length` is z on a barrel and r on a disk.
FORMULA bool is_within(const Surface *surface, double length, float margin) {
  return length >= (double)(surface->low - margin) && length <= (double)(surface->high + margin);
}

FORMULA bool is_on_surface(const Surface *surface, float r, float z, float margin) {
  const bool barrel = surface->shape == SHAPE_BARREL;
  return fabsf((barrel ? r : z) - surface->position) <= surface->half_thickness + margin &&
         is_within(surface, (double)(barrel ? z : r), margin);
}

// `nearest` is the best so far, and at first the limit of the path.
FORMULA Crossing nearer_barrel(const Tracker *tracker, const Helix *at, Route *route,
                               Crossing nearest) {
  if (!(ahead_of(at, at->x, at->y) > 0)) return nearest;
  const double r = sqrt(at->x * at->x + at->y * at->y), sense = route->sense;
  for (int32_t i = route->barrel; i >= 0 && i < tracker->n_barrels; i += route->sense) {
    const Surface *barrel = &tracker->surfaces[i];
    const double gap = (double)barrel->position - r; // no path is shorter
    if (sense * gap >= sense * nearest.path) break;
    if (sense * gap < -(double)barrel->half_thickness) {
      route->barrel = i + route->sense;
      continue;
    }
    const double soonest = at->z + at->cot * gap, margin = (double)tracker->edge_margin;
    if (sense * at->cot > 0 ? soonest > (double)barrel->high + margin
                            : soonest < (double)barrel->low - margin)
      continue;
    const Crossing crossing = {i, path_to_radius(at, (double)barrel->position)};
    if (!(sense * crossing.path < sense * nearest.path)) break;
    if (is_within(barrel, at->z + at->cot * crossing.path, tracker->edge_margin)) return crossing;
  }
  return nearest;
}

FORMULA Crossing nearer_disk(const Tracker *tracker, const Helix *at, Route *route,
                             Crossing nearest) {
  const double k = curvature_of(at), sense = route->sense;
  if (!(sense * at->cot * route->disk_step > 0)) return nearest;
  for (int32_t i = route->disk; i >= tracker->n_barrels && i < tracker->n_surfaces;
       i += route->disk_step) {
    const Surface *disk = &tracker->surfaces[i];
    const double gap = (double)disk->position - at->z;
    if (route->disk_step * gap < -(double)disk->half_thickness) {
      route->disk = i + route->disk_step;
      continue;
    }
    const Crossing crossing = {i, gap / at->cot};
    if (!(sense * crossing.path < sense * nearest.path && fabs(k * crossing.path) < PI_F64)) break;
    const Arc arc = arc_of(k, crossing.path);
    Helix there = *at;
    move_along(&there, &arc);
    if (is_within(disk, sqrt(there.x * there.x + there.y * there.y), tracker->edge_margin))
      return crossing;
  }
  return nearest;
}

// Within half a turn, and before the path `limit`, which has the sign of the route's sense.
FORMULA Crossing next_crossing(const Tracker *tracker, const Helix *at, Route *route,
                               double limit) {
  const Crossing none = {NO_SURFACE, limit};
  return nearer_disk(tracker, at, route, nearer_barrel(tracker, at, route, none));
}

// Whether a track that is on a layer should have a hit there.
FORMULA bool expects_hit(const Tracker *tracker, const Surface *surface, const Helix *at) {
  const double length =
      surface->shape == SHAPE_BARREL ? at->z : sqrt(at->x * at->x + at->y * at->y);
  return surface->layer >= 0 && is_within(surface, length, -tracker->edge_margin);
}

// To where the track is furthest from the axis, and turns back; negative if it has done so.
FORMULA double path_to_apex(const Helix *at) {
  const double k = curvature_of(at), outwards = ahead_of(at, at->x, at->y);
  const float turn =
      atan2_f32((float)(fabs(k) * outwards), (float)(-1 - k * left_of(at, at->x, at->y)));
  return k == 0 ? INFINITY_F64 : (double)turn / fabs(k);
}

// Whether that is inside the tracker.
FORMULA bool is_looper(const Tracker *tracker, const Helix *at) {
  const double k = curvature_of(at), z = at->z + at->cot * path_to_apex(at);
  const double cx = k * at->x - at->ty, cy = k * at->y + at->tx; // k times the circle's centre
  return sqrt(cx * cx + cy * cy) + 1 < fabs(k) * (double)tracker->max_r &&
         z > (double)tracker->min_z && z < (double)tracker->max_z;
}
