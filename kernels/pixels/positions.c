#include "kernels/pixels/positions.h"

#include "kernels/pixels/hash_slots.h"

// A cluster as one axis sees it.
typedef struct {
  const PixelAxis *axis;
  const uint16_t *places; // the pixels' rows or columns
  int32_t first, last;
  EndCharges ends;
} Profile;

// The sum of charge times position is split at bit 16 of the charge, so that it fits.
STEP float centroid(const PositionArgs *args, int32_t cluster, const Profile *profile) {
  const PixelAxis *axis = profile->axis;
  const int32_t *members = args->members.pixel_row + args->clusters.first_member[cluster];
  int64_t high = 0, low = 0;
  for (int32_t i = 0, count = args->clusters.n_pixels[cluster]; i < count; i++) {
    const PixelBorders borders = borders_of(axis, profile->places[members[i]]);
    const int64_t charge = args->pixels.charge[members[i]];
    high += (charge >> 16) * (borders.low + borders.high);
    low += (charge & 0xffff) * (borders.low + borders.high);
  }
  const double pitches =
      ((double)high * 0x1p16 + (double)low) / (2 * (double)args->clusters.charge[cluster]);
  return (float)(pitches * (double)axis->pitch - (double)axis->half + (double)axis->shift);
}

// CMS's generic estimate: the middle of what lies between the end pixels, moved by the imbalance of
// their charges. Two pixels may share less than their width: that of a straight track from the
// origin.
FORMULA float between_edges(const Profile *profile, PixelBorders first, PixelBorders last,
                            const PixelModule *module) {
  const PixelAxis *axis = profile->axis;
  const float middle =
      axis->shift + axis->pitch * (0.5f * (float)(first.high + last.low - axis->pitches));
  const float whole = axis->pitch * 0.5f * (float)(first.high - first.low + last.high - last.low);
  const float slope = (middle - axis->origin) * (-1 / module->origin_z);
  const float expected = fabsf(module->thickness * slope - axis->width);
  const bool is_narrow = (profile->last == profile->first + 1) & (expected <= axis->pitch);
  const float imbalance = (float)(profile->ends.last - profile->ends.first) /
                          (float)(profile->ends.last + profile->ends.first);
  return middle + 0.5f * imbalance *
                      bits_float(float_bits(expected) * is_narrow + float_bits(whole) * !is_narrow);
}

typedef struct {
  float position, variance;
  int16_t size;
} Measurement;

// Without branches on the cluster's shape, which no processor could predict.
STEP Measurement measure(const PositionArgs *args, int32_t cluster, const PixelModule *module,
                         const Profile *profile) {
  enum { EIGHTHS = 8, MAX_SIZE = 1023 };
  const PixelAxis *axis = profile->axis;
  const PixelBorders first = borders_of(axis, profile->first),
                     last = borders_of(axis, profile->last);
  const int32_t pitches = last.high - first.low;
  const bool at_edge = profile->first == 0 || profile->last == axis->count - 1;
  const int of_one = pitches > 1 ? SIGMA_BIG : SIGMA_SINGLE;
  const float sigma =
      axis->sigma[at_edge ? SIGMA_EDGE : of_one * (profile->first == profile->last)];
  const int64_t gap = profile->ends.first - profile->ends.last;
  const int64_t sum = profile->ends.first + profile->ends.last;
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every pixel of a cluster has a charge
  const int32_t unfilled = (int32_t)(EIGHTHS * gap / sum);
  const int32_t size = min_i32(EIGHTHS * pitches - max_i32(unfilled, -unfilled), MAX_SIZE);
  const Measurement measurement = {args->rule == POSITION_CENTROID
                                       ? centroid(args, cluster, profile)
                                       : between_edges(profile, first, last, module),
                                   sigma * sigma, (int16_t)(at_edge ? -size : size)};
  return measurement;
}

// Bracketed as in CMSSW, whose hits these then equal to the last bit.
FORMULA Vector to_global(const ModuleFrame *frame, float x, float y, Vector beam) {
  const Vector position = {frame->axis_x.x * x + frame->axis_y.x * y + frame->centre.x - beam.x,
                           frame->axis_x.y * x + frame->axis_y.y * y + frame->centre.y - beam.y,
                           frame->axis_x.z * x + frame->axis_y.z * y + frame->centre.z - beam.z};
  return position;
}

STEP void position_hit(const PositionArgs *args, int32_t cluster) {
  const PixelClusters *clusters = &args->clusters;
  const Hits *hits = &args->hits;
  const int32_t hit = clusters->hit_row[cluster], sensor = clusters->sensor[cluster];
  if (hit < 0) return;
  const PixelModule *module = &args->geometry.modules[sensor];
  const Profile rows = {&module->x, args->pixels.row, clusters->first_row[cluster],
                        clusters->last_row[cluster], clusters->row_ends[cluster]};
  const Profile columns = {&module->y, args->pixels.column, clusters->first_column[cluster],
                           clusters->last_column[cluster], clusters->column_ends[cluster]};
  const int64_t charge = clusters->charge[cluster];
  const Measurement x = measure(args, cluster, module, &rows);
  const Measurement y = measure(args, cluster, module, &columns);
  const Vector at =
      to_global(&args->geometry.frames[sensor], x.position, y.position, args->geometry.beam_spot);
  hits->x[hit] = at.x, hits->y[hit] = at.y, hits->z[hit] = at.z;
  hits->x_local[hit] = x.position, hits->y_local[hit] = y.position;
  hits->var_x[hit] = x.variance, hits->var_y[hit] = y.variance;
  hits->size_x[hit] = x.size, hits->size_y[hit] = y.size;
  hits->charge[hit] = charge < INT32_MAX ? (int32_t)charge : INT32_MAX;
  hits->sensor[hit] = sensor;
  if (clusters->hit[cluster] > 0) return;
  const int32_t event = event_of(hits->rows, hit);
  args->n_hits[event] = hits->rows.offsets[event + 1] - hit;
}

ITEM_KERNEL(position_hits, PositionArgs, position_hit)

// The pixel under which the charge of this one's particle is summed.
STEP int32_t first_of_particle(const PositionArgs *args, Slots slots, int32_t pixel) {
  const int64_t particle = args->pixels.particle[pixel];
  uint32_t slot = first_slot(slots, (uint32_t)particle + 31 * (uint32_t)(particle >> 32));
  while (slots.rows[slot] >= 0 && args->pixels.particle[slots.rows[slot]] != particle)
    slot = next_slot(slots, slot);
  if (slots.rows[slot] >= 0) return slots.rows[slot];
  args->shares[pixel] = 0;
  return slots.rows[slot] = pixel;
}

// The particle with the most charge, and of equals the lowest. Sums only grow, so the best at any
// time is the best in the end.
STEP void find_owner(const PositionArgs *args, int32_t cluster) {
  const int32_t hit = args->clusters.hit_row[cluster], count = args->clusters.n_pixels[cluster];
  if (hit < 0) return;
  const int32_t first = args->clusters.first_member[cluster];
  const int32_t *members = args->members.pixel_row + first;
  const Slots slots = {args->slots + (int64_t)OWNER_SLOTS_PER_PIXEL * first,
                       (uint32_t)(OWNER_SLOTS_PER_PIXEL * count)};
  for (uint32_t slot = 0; slot < slots.count; slot++) slots.rows[slot] = -1;
  int64_t owner = 0, most = 0;
  for (int32_t i = 0; i < count; i++) {
    const int64_t particle = args->pixels.particle[members[i]];
    int64_t *share = &args->shares[first_of_particle(args, slots, members[i])];
    *share += args->pixels.charge[members[i]];
    if (*share > most || (*share == most && particle < owner)) owner = particle, most = *share;
  }
  args->hits.particle[hit] = owner;
}

ITEM_KERNEL(find_cluster_owners, PositionArgs, find_owner)
