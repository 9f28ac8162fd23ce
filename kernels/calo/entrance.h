// How deep a point lies behind the front face of the calorimeter.
#pragma once

#include "kernels/calo/vector.h"

typedef struct ALIGNED(16) {
  float eta, phi;
  float front; // the radius of its front face in a barrel, else the z
  int32_t cell;
} FrontCell;

// The cells of a face in one slice of phi, by rising eta.
typedef struct ALIGNED(16) {
  int32_t begin, end;
  float phi, half_width; // all their centres are in this range
} FaceSlice;

// A barrel sampling, or one side of another.
typedef struct {
  int32_t side; // -1 or 1; 0 for a barrel
  double eta_low, eta_high;
  int32_t n_slices;
  const FaceSlice *slices;
  const FrontCell *cells;
} FrontFace;

// In the order in which they are tried.
typedef struct {
  int32_t count;
  const FrontFace *faces;
} Entrances;

FORMULA int32_t slice_at(const FrontFace *face, double phi) {
  return (int32_t)((phi / (2 * PI_F64) + 2) * face->n_slices) % face->n_slices;
}

typedef struct {
  double eta, phi;
  double least; // squared distance of the best so far
  FrontCell best;
  int32_t own_slice, n_tried;
} NearestSearch;

// Walks from a cell of a slice, up or down in eta, while a nearer one is possible.
FORMULA void search_along(NearestSearch *search, const FrontCell *cells, int32_t from, int32_t stop,
                          int step, double phi_gap) {
  for (int32_t i = from; i != stop; i += step) {
    const FrontCell cell = cells[i];
    const double in_eta = square((double)cell.eta - search->eta);
    if (in_eta + square(phi_gap) > search->least) return;
    const double distance = in_eta + square(wrap_angle_f64((double)cell.phi - search->phi));
    if (distance < search->least || (distance == search->least && cell.cell > search->best.cell)) {
      search->least = distance;
      search->best = cell;
    }
  }
}

// How far in phi the point is from every centre of a slice, at least.
FORMULA double gap_to(const NearestSearch *search, FaceSlice slice) {
  const double off_centre = fabs(wrap_angle_f64((double)slice.phi - search->phi));
  return off_centre > (double)slice.half_width ? off_centre - (double)slice.half_width : 0;
}

FORMULA void search_slice(NearestSearch *search, const FrontCell *cells, FaceSlice slice) {
  const double gap = gap_to(search, slice);
  int32_t low = slice.begin, high = slice.end;
  while (low < high) {
    const int32_t middle = (low + high) / 2;
    const bool above = (double)cells[middle].eta < search->eta;
    low = above ? middle + 1 : low;
    high = above ? high : middle;
  }
  search_along(search, cells, low, slice.end, 1, gap);
  search_along(search, cells, low - 1, slice.begin - 1, -1, gap);
}

// Slices are tried from the point's own outwards, to either side. This gives the next one that may
// hold a nearer cell, or NULL.
FORMULA const FaceSlice *next_slice(NearestSearch *search, const FrontFace *face) {
  const int32_t n_slices = face->n_slices;
  const double slice_width = 2 * PI_F64 / n_slices;
  while (search->n_tried < n_slices) {
    const int32_t away = ++search->n_tried / 2;
    if (away > 1 && square((away - 1) * slice_width) > search->least) break;
    const int32_t number = search->own_slice + (search->n_tried % 2 ? n_slices - away : away);
    const FaceSlice *slice = &face->slices[number < n_slices ? number : number - n_slices];
    if (slice->begin < slice->end && square(gap_to(search, *slice)) <= search->least) return slice;
  }
  return NULL;
}

// The cell nearest in eta and phi.
FORMULA FrontCell entrance_cell(const FrontFace *face, double eta, double phi) {
  NearestSearch search = {eta, phi, INFINITY_F64, {0, 0, 0, -1}, slice_at(face, phi), 0};
  for (const FaceSlice *slice = next_slice(&search, face); slice; slice = next_slice(&search, face))
    search_slice(&search, face->cells, *slice);
  return search.best;
}

// The nearer root t of |(point + t axis) in x and y| = radius, or 0 if the line misses.
FORMULA double distance_to_cylinder(Vector64 point, Vector64 axis, double radius) {
  const double a = square(axis.x) + square(axis.y);
  if (a == 0) return 0;
  const double b = (axis.x * point.x + axis.y * point.y) / a;
  const double discriminant = b * b - (square(point.x) + square(point.y) - square(radius)) / a;
  return discriminant > 0 ? fabs(fabs(b) - sqrt(discriminant)) : 0;
}

// Along the axis, to the first face that covers the point's eta; 0 if none does.
FORMULA double depth_behind(const Entrances *entrances, Vector64 point, Vector64 axis) {
  if (radius_of(point) == 0) return 0;
  const double eta = asinh_f64(point.z / radius_of(point));
  const int side = eta < 0 ? -1 : 1;
  const FrontFace *face = entrances->faces, *end = face + entrances->count;
  while (face < end && !(face->side != -side && eta >= face->eta_low && eta <= face->eta_high))
    face++;
  if (face == end) return 0;
  const double front = (double)entrance_cell(face, eta, azimuth_of(point)).front;
  if (face->side == 0) return distance_to_cylinder(point, axis, front);
  return fabs(ratio_or_zero(front - point.z, axis.z));
}
