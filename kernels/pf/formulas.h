// The formulas of energy sharing.
#pragma once

#include "recoflow/pf.h"

FORMULA Vector vector_of(float x, float y, float z) {
  const Vector vector = {x, y, z};
  return vector;
}

FORMULA Vector plus(Vector a, Vector b) { return vector_of(a.x + b.x, a.y + b.y, a.z + b.z); }
FORMULA Vector minus(Vector a, Vector b) { return vector_of(a.x - b.x, a.y - b.y, a.z - b.z); }
FORMULA Vector times(Vector a, float b) { return vector_of(a.x * b, a.y * b, a.z * b); }
FORMULA float length2(Vector a) { return dot_product(a, a); }
FORMULA Vector cell_position(const PfCell *cell) { return vector_of(cell->x, cell->y, cell->z); }

// A rechit. It is placed relative to the lowest cell of its topo cluster, in units that make a
// shower's profile exp(-d^2 / 2 sigma^2) equal to 2^(-d^2).
typedef struct ALIGNED(16) {
  Vector at;
  float energy;
} Point;

// A cluster's position, in the same frame, and its energy in GeV times WEIGHT_SCALE, so that no
// weight is subnormal, and slow on a CPU.
typedef Point ClusterState;

#define WEIGHT_SCALE 0x1p32f
// The profile is exactly 0 from this scaled d^2 on, where float32 ends: at 13.3 sigma.
#define PROFILE_END 127.0f

typedef struct {
  float per_cm, cm; // the scaled length of a cm, and its inverse
  int32_t max_iterations;
  int32_t n_near; // position neighbours: N_SIDES or N_NEIGHBOURS
  float tolerance;
  float least_total; // min_total_weight times WEIGHT_SCALE
  float min_fraction, dominant_fraction;
  float far_profile; // the profile at far_distance
  float radiation_length, log_weight_offset;
} SharingRules;

// The weight of a cluster on a rechit: E 2^(-d^2). This is where the time goes, so in place of
// exp_f32 it has 2^-n 2^r with |r| <= 1/2, and a polynomial for 2^r that is good to 1e-7.
FORMULA float weight_on(ClusterState state, Vector at) {
  const float distance2 = min_f32(length2(minus(state.at, at)), PROFILE_END);
  const float rounded = (ROUNDER_F32 + PROFILE_END) - distance2; // its low bits hold 127 - n
  const float r = ((ROUNDER_F32 + PROFILE_END) - rounded) - distance2;
  const float high_terms = 0.0555073374f + r * (0.00967151265f + r * 0.00132647271f);
  const float power = 1.0f + r * (0.693146978f + r * (0.240222421f + r * high_terms));
  return power * state.energy * bits_float(float_bits(rounded) << 23);
}

// A fraction is weight / total. It is kept if it is dominant, or near and not too small. As limits
// on the weight: dominant_fraction * total, far_profile * E, and min_fraction * total.
FORMULA bool keeps_fraction(float weight, float dominant, float far, float least) {
  return (weight > dominant) | ((weight > far) & (weight > least));
}

// max(0, ln(x)): the weight of a rechit in a position, where x is its share over an energy scale.
FORMULA float log_weight(float x) { return log_f32(max_f32(x, 1.0f)); }

// Whether a step at position p is longer than `limit` in eta and phi. To first order,
//   d_phi = (x dy - y dx) / rho^2    d_eta = (rho^2 dz - z (x dx + y dy)) / (rho^2 |p|)
// which, unlike a difference of angles, resolves steps far below float32's precision in p.
FORMULA bool moves_beyond(Vector p, Vector step, float limit) {
  const float rho2 = p.x * p.x + p.y * p.y, p2 = rho2 + p.z * p.z;
  const float across = p.x * step.y - p.y * step.x;
  const float along = rho2 * step.z - p.z * (p.x * step.x + p.y * step.y);
  return across * across * p2 + along * along > (limit * rho2) * (limit * rho2) * p2;
}

// What the depth correction needs of a cell.
typedef struct {
  Vector axis;
  float distance;     // of its front face from the origin
  float shower_start; // T0, in radiation lengths
} Crystal;

// How far from the origin, in cm, the shower of a cluster of energy E is at its height:
// |r| + X0 (T0 + ln(E / GeV)), with r and T0 of the crystal that gives it most.
FORMULA float shower_distance(const Crystal *leading, float radiation_length, float energy) {
  return leading->distance + radiation_length * (leading->shower_start + log_f32(energy));
}

// From the front face of a crystal along its axis, to about that distance from the origin.
FORMULA Vector into_crystal(const Crystal *crystal, float distance) {
  return times(crystal->axis, distance - crystal->distance);
}
