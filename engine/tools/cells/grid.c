#include "engine/tools/cells/grid.h"

#include <math.h>
#include <stdlib.h>

// A step this many times as long as the next one has jumped over a missing cell.
static const double gap = 1.75;
// A cell lies in a direction if it is this many times as far along it as across it.
static const double off_diagonal = 1.1;
// Cells that share less than this part of the smaller one's reach only touch.
static const double least_overlap = 0.1;
static const int32_t small_layer = 4096; // cells

static double difference(const Layer *layer, int axis, double to, double from) {
  return axis == 0 && layer->period > 0 ? remainder(to - from, layer->period) : to - from;
}

static double distance(const GridCell *a, const GridCell *b) {
  double sum = 0;
  for (int i = 0; i < 3; i++)
    sum += (a->position[i] - b->position[i]) * (a->position[i] - b->position[i]);
  return sqrt(sum);
}

static void place_cells(Layer *layer, Frame frame) {
  layer->frame = frame;
  layer->period = frame == IN_PHI_ETA ? 2 * M_PI : 0;
  for (GridCell *cell = layer->cells; cell < layer->cells + layer->count; cell++) {
    const double x = cell->position[0], y = cell->position[1], z = cell->position[2];
    cell->place[0] = frame == IN_PHI_ETA ? atan2(y, x) : frame == IN_YZ ? y : x;
    cell->place[1] = frame == IN_PHI_ETA ? asinh(z / fmax(sqrt(x * x + y * y), 1e-9))
                     : frame == IN_XY    ? y
                                         : z;
  }
}

// The first index may wrap, which the positions then confirm. Either may skip 0, like CMS's ieta.
static void complete_indices(Layer *layer) {
  for (int axis = 1; axis >= 0; axis--) {
    double low = HUGE_VAL, high = -HUGE_VAL;
    bool has_zero = false;
    for (int32_t i = 0; i < layer->count; i++) has_zero |= layer->cells[i].place[axis] == 0;
    for (int32_t i = 0; i < layer->count; i++) {
      double *index = &layer->cells[i].place[axis];
      *index += !has_zero && *index < 0;
      low = fmin(low, *index);
      high = fmax(high, *index);
    }
    layer->period = high - low >= 2 ? high - low + 1 : 0;
  }
}

typedef struct {
  double place;
  int32_t cell;
} Sorted;

static int by_place(const void *first, const void *second) {
  const Sorted *a = first, *b = second;
  return a->place == b->place ? a->cell - b->cell : a->place < b->place ? -1 : 1;
}

// The nearest cell that lies more in this direction than across it.
static int32_t nearest_towards(const Layer *layer, const Sorted *sorted, int32_t at, int axis,
                               int sign) {
  const GridCell *cell = &layer->cells[sorted[at].cell];
  const bool wraps = axis == 0 && layer->period > 0;
  double least = HUGE_VAL;
  int32_t nearest = -1;
  for (int32_t step = 1; step < layer->count; step++) {
    const int64_t next = at + (int64_t)sign * step;
    if (!wraps && (next < 0 || next >= layer->count)) break;
    const int32_t other = sorted[(next + layer->count) % layer->count].cell;
    const double along =
        sign * difference(layer, axis, layer->cells[other].place[axis], cell->place[axis]);
    if (along < 0 || along * along >= least) break;
    const double across =
        difference(layer, !axis, layer->cells[other].place[!axis], cell->place[!axis]);
    if (along < off_diagonal * fabs(across) || along == 0 ||
        along * along + across * across >= least)
      continue;
    least = along * along + across * across;
    nearest = other;
  }
  return nearest;
}

static int opposite(int side) { return side ^ 1; }

static bool is_adjoining(const Layer *layer, int32_t cell, int side) {
  const GridCell *cells = layer->cells, *from = &cells[cell];
  if (from->around[side] < 0) return false;
  const GridCell *to = &cells[from->around[side]];
  if (to->around[opposite(side)] != cell) return false;
  const int32_t behind = from->around[opposite(side)], beyond = to->around[side];
  return (behind < 0 || distance(from, to) <= gap * distance(from, &cells[behind])) &&
         (beyond < 0 || distance(from, to) <= gap * distance(to, &cells[beyond]));
}

static int64_t link_sides(RfPool *pool, const Layer *layer) {
  RfPool *scratch = rf_pool_new(pool);
  Sorted *sorted = NEW(scratch, Sorted, layer->count);
  for (int axis = 0; axis < 2; axis++) {
    for (int32_t i = 0; i < layer->count; i++) sorted[i] = (Sorted){layer->cells[i].place[axis], i};
    qsort(sorted, (size_t)layer->count, sizeof *sorted, by_place);
    for (int32_t at = 0; at < layer->count; at++) {
      int32_t *around = layer->cells[sorted[at].cell].around;
      around[axis ? V_UP : U_UP] = nearest_towards(layer, sorted, at, axis, 1);
      around[axis ? V_DOWN : U_DOWN] = nearest_towards(layer, sorted, at, axis, -1);
    }
  }
  const int64_t n_sides = (int64_t)layer->count * N_SIDES;
  bool *adjoins = NEW(scratch, bool, n_sides);
  int64_t count = 0;
  for (int64_t i = 0; i < n_sides; i++)
    count += adjoins[i] = is_adjoining(layer, (int32_t)(i / N_SIDES), (int)(i % N_SIDES));
  for (int64_t i = 0; i < n_sides; i++)
    if (!adjoins[i]) layer->cells[i / N_SIDES].around[i % N_SIDES] = -1;
  rf_pool_free(scratch);
  return count;
}

static int32_t two_steps(const Layer *layer, const GridCell *cell, int first, int second) {
  return cell->around[first] < 0 ? -1 : layer->cells[cell->around[first]].around[second];
}

// A corner is a step along each axis, in either order; the two ways must not disagree.
static void link_corners(const Layer *layer) {
  static const int steps[][2] = {{U_UP, V_DOWN}, {U_DOWN, V_UP}, {U_DOWN, V_DOWN}, {U_UP, V_UP}};
  for (GridCell *cell = layer->cells; cell < layer->cells + layer->count; cell++)
    for (int corner = 0; corner < COUNT_OF(steps); corner++) {
      const int32_t one = two_steps(layer, cell, steps[corner][0], steps[corner][1]),
                    other = two_steps(layer, cell, steps[corner][1], steps[corner][0]);
      cell->around[N_SIDES + corner] = one < 0 ? other : other < 0 || other == one ? one : -1;
    }
  for (int32_t i = 0; i < layer->count; i++)
    for (int corner = N_SIDES; corner < N_AROUND; corner++) {
      int32_t *other = &layer->cells[i].around[corner];
      if (*other >= 0 && (*other == i || layer->cells[*other].around[opposite(corner)] != i))
        *other = -1;
    }
}

static void measure_reach(const Layer *layer) {
  for (GridCell *cell = layer->cells; cell < layer->cells + layer->count; cell++)
    for (int side = 0; side < N_SIDES; side++) {
      const int axis = side >= V_DOWN;
      if (cell->around[side] < 0) continue;
      const double step =
          difference(layer, axis, layer->cells[cell->around[side]].place[axis], cell->place[axis]);
      cell->reach[axis] = fmax(cell->reach[axis], fabs(step) / 2);
    }
}

static int by_v(const void *first, const void *second) {
  const GridCell *a = first, *b = second;
  return a->place[1] == b->place[1] ? a->row - b->row : a->place[1] < b->place[1] ? -1 : 1;
}

static double extent(const Layer *layer, int axis) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const GridCell *cell = layer->cells; cell < layer->cells + layer->count; cell++) {
    low = fmin(low, cell->position[axis]);
    high = fmax(high, cell->position[axis]);
  }
  return high - low;
}

// In a plane that the layer is far from, the search takes quadratic time.
static bool is_worth_trying(const Layer *layer, Frame frame) {
  if (frame == IN_PHI_ETA || layer->count <= small_layer) return true;
  const int normal = frame == IN_XY ? 2 : frame == IN_YZ ? 0 : 1;
  return 2 * extent(layer, normal) <=
         fmin(extent(layer, (normal + 1) % 3), extent(layer, (normal + 2) % 3));
}

int64_t link_layer(RfPool *pool, Layer *layer, bool by_indices) {
  Frame best = IN_XY;
  int64_t most = 0;
  for (Frame frame = IN_XY; frame < N_FRAMES && !by_indices; frame++) {
    if (!is_worth_trying(layer, frame)) continue;
    place_cells(layer, frame);
    const int64_t count = link_sides(pool, layer);
    if (count > most) best = frame, most = count;
  }
  if (by_indices)
    complete_indices(layer);
  else
    place_cells(layer, best);
  qsort(layer->cells, (size_t)layer->count, sizeof *layer->cells, by_v);
  const int64_t count = link_sides(pool, layer);
  link_corners(layer);
  measure_reach(layer);
  for (int32_t i = 0; i < layer->count; i++)
    layer->greatest_reach = fmax(layer->greatest_reach, layer->cells[i].reach[1]);
  return count;
}

static bool overlap(const Layer *layer, const GridCell *a, const GridCell *b, int axis) {
  const double touching = least_overlap * fmin(a->reach[axis], b->reach[axis]);
  return fabs(difference(layer, axis, a->place[axis], b->place[axis])) <=
         a->reach[axis] + b->reach[axis] - touching;
}

void find_overlaps(const Layer *layer, const GridCell *cell,
                   void (*found)(void *context, const GridCell *other), void *context) {
  const double reach = cell->reach[1] + layer->greatest_reach;
  int32_t low = 0;
  for (int32_t high = layer->count; low < high;) {
    const int32_t middle = low + (high - low) / 2;
    if (layer->cells[middle].place[1] < cell->place[1] - reach)
      low = middle + 1;
    else
      high = middle;
  }
  for (const GridCell *other = layer->cells + low;
       other < layer->cells + layer->count && other->place[1] <= cell->place[1] + reach; other++)
    if (overlap(layer, cell, other, 0) && overlap(layer, cell, other, 1)) found(context, other);
}
