// An event's objects sorted into tiles, so that those near a place lie in a few runs of memory.
// A strip is a range of azimuth, and is cut into tiles along the rapidity. An object that goes
// leaves an empty slot, which a sum then takes.
#pragma once

#include "kernels/jets/clustering.h"
#include "kernels/jets/pack.h"
#include "recoflow/team.h"

// Covers the rounding of a window's edges.
#define WINDOW_MARGIN 1e-9

typedef struct {
  Tiling shape;
  int32_t *starts; // [strip * n_rows + row], and the end
  Slots slots;
  int32_t *slot_of; // by label
} Tiles;

typedef struct {
  double rapidity, phi;
} Place;

FORMULA Place place_at(Slots slots, int32_t slot) {
  const Place place = {slots.rapidity[slot], slots.phi[slot]};
  return place;
}

FORMULA Pack dr2_between(Pack rapidity, Pack phi, Place place) {
  const Pack dy = rapidity - place.rapidity, direct = pack_abs(phi - place.phi);
  const Pack dphi = pack_min(direct, 2 * PI_F64 - direct);
  return dy * dy + dphi * dphi;
}

FORMULA void fill_slot(Slots slots, int32_t slot, Place place, double label, double neighbour,
                       double dr2) {
  slots.rapidity[slot] = place.rapidity;
  slots.phi[slot] = place.phi;
  slots.label[slot] = label;
  slots.neighbour[slot] = neighbour;
  slots.dr2[slot] = dr2;
}

FORMULA void empty_slot(Slots slots, int32_t slot) {
  const Place nowhere = {INFINITY_F64, 0};
  fill_slot(slots, slot, nowhere, NO_LABEL, NO_LABEL, 0);
}

// The outer rows reach to infinity.
FORMULA int32_t row_of(const Tiling *shape, double rapidity) {
  const double row = (rapidity - shape->lowest_rapidity) * shape->rows_per_unit;
  const double above = row > 0 ? row : 0, last = shape->n_rows - 1;
  return (int32_t)(above < last ? above : last);
}

FORMULA int32_t tile_of(const Tiling *shape, Place place) {
  const int32_t strip =
      min_i32((int32_t)(place.phi * shape->strips_per_radian), shape->n_strips - 1);
  return strip * shape->n_rows + row_of(shape, place.rapidity);
}

typedef struct {
  double low, high;
} Interval;

// Rows from `low` to before `end`, in some strips that follow each other round the circle.
typedef struct {
  int32_t strip, n_strips, low, end;
} Window;

// The tiles within `reach` of a rectangle. Its azimuth may lie up to pi outside of 0 to 2 pi.
FORMULA Window window_around(const Tiling *shape, Interval rapidity, Interval phi, double reach) {
  reach += WINDOW_MARGIN;
  const int32_t first = (int32_t)((phi.low - reach + 2 * PI_F64) * shape->strips_per_radian);
  const int32_t last = (int32_t)((phi.high + reach + 2 * PI_F64) * shape->strips_per_radian);
  const Window window = {first < shape->n_strips ? first : first - shape->n_strips,
                         min_i32(last - first + 1, shape->n_strips),
                         row_of(shape, rapidity.low - reach),
                         row_of(shape, rapidity.high + reach) + 1};
  return window;
}

// The starts of the tiles in one of the window's strips.
FORMULA const int32_t *strip_starts(const Tiles *tiles, Window window, int32_t nth) {
  const int32_t strip = window.strip + nth, n_strips = tiles->shape.n_strips;
  return tiles->starts + (strip < n_strips ? strip : strip - n_strips) * tiles->shape.n_rows;
}

// For one thread. Brings an empty slot from one tile to another, and returns where it then is. At
// each border it changes places with the slot there, and the border moves past it.
STEP int32_t move_empty_slot(const Tiles *tiles, int32_t empty, int32_t from, int32_t to) {
  const Slots slots = tiles->slots;
  while (from != to) {
    const int32_t border = from < to ? --tiles->starts[++from] : tiles->starts[from--]++;
    const double label = slots.label[border];
    fill_slot(slots, empty, place_at(slots, border), label, slots.neighbour[border],
              slots.dr2[border]);
    empty_slot(slots, border);
    if (label != NO_LABEL) tiles->slot_of[(int32_t)label] = empty;
    empty = border;
  }
  return empty;
}
