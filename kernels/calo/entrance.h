// How deep a point lies behind the front face of the calorimeter.
#pragma once

#include "kernels/calo/vector.h"

typedef struct ALIGNED(16) {
  float eta, phi;
  float front; // the radius of its front face in a barrel, else the z
  int32_t cell;
} FrontCell;

// A barrel sampling, or one side of another, with its cells in a grid of eta and phi.
typedef struct {
  int32_t side; // -1 or 1; 0 for a barrel
  double eta_low, eta_high;
  double bin_size; // in eta, and the least in phi
  int32_t n_eta, n_phi;
  const int32_t *starts; // [phi bin * n_eta + eta bin]
  const FrontCell *cells;
} FrontFace;

// In the order in which they are tried.
typedef struct {
  int32_t count;
  const FrontFace *faces;
} Entrances;

FORMULA int32_t eta_bin_of(const FrontFace *face, double eta) {
  const double bin = (eta - face->eta_low) / face->bin_size;
  return bin < 0 ? 0 : bin < face->n_eta ? (int32_t)bin : face->n_eta - 1;
}

// Up to one turn either way beyond -pi..pi; take it modulo n_phi.
FORMULA int32_t unwrapped_phi_bin_of(const FrontFace *face, double phi) {
  return (int32_t)((phi / (2 * PI_F64) + 2) * face->n_phi);
}

// The cell nearest in eta and phi. The window widens until it holds the circle through the best.
FORMULA FrontCell entrance_cell(const FrontFace *face, double eta, double phi) {
  FrontCell best = {0, 0, 0, -1};
  double least = INFINITY_F64, reach = 0.5 * face->bin_size;
  while (true) {
    const int32_t low = eta_bin_of(face, eta - reach), high = eta_bin_of(face, eta + reach);
    const double phi_reach = reach < PI_F64 ? reach : PI_F64;
    const int32_t last = unwrapped_phi_bin_of(face, phi + phi_reach);
    for (int32_t bin = unwrapped_phi_bin_of(face, phi - phi_reach); bin <= last; bin++) {
      const int32_t row = bin % face->n_phi * face->n_eta;
      for (int32_t i = face->starts[row + low]; i < face->starts[row + high + 1]; i++) {
        const FrontCell cell = face->cells[i];
        const double distance =
            square((double)cell.eta - eta) + square(wrap_angle_f64((double)cell.phi - phi));
        if (distance < least || (distance == least && cell.cell > best.cell)) {
          least = distance;
          best = cell;
        }
      }
    }
    if (least <= reach * reach) return best;
    reach = best.cell < 0 ? 2 * reach : 1.001 * sqrt(least);
  }
}

// The nearer root t of |(point + t axis) in x and y| = radius, or 0 if the line misses.
FORMULA double distance_to_cylinder(Vector point, Vector axis, double radius) {
  const double a = square(axis.x) + square(axis.y);
  if (a == 0) return 0;
  const double b = (axis.x * point.x + axis.y * point.y) / a;
  const double discriminant = b * b - (square(point.x) + square(point.y) - square(radius)) / a;
  return discriminant > 0 ? fabs(fabs(b) - sqrt(discriminant)) : 0;
}

// Along the axis, to the first face that covers the point's eta; 0 if none does.
FORMULA double depth_behind(const Entrances *entrances, Vector point, Vector axis) {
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
