// Rows of any tables as particles: four-momenta in float64 and GeV, numbered within their event.
#pragma once

#include "kernels/tables/program.h"
#include "recoflow/maths.h"

// One particle, or a sum of them.
typedef struct {
  double px, py, pz, energy;
  double pt2, rapidity;
  double phi; // from 0 to below 2 pi
  double pt;  // of a particle, with its sign; NaN if its row is invalid or fails `where`
} Particle;

typedef struct {
  int64_t row; // the table's key
  int32_t input;
} Origin;

typedef struct {
  Rows rows;
  Particle *items;
  Origin *origins; // may be NULL
} Particles;

// Noise of negative pt counts in the sums, but neither in jets nor in the pile-up.
FORMULA bool is_positive(const Particle *particle) { return particle->pt > 0; }

FORMULA double positive_angle(double phi) {
  const double turned = phi < 0 ? phi + 2 * PI_F64 : phi;
  return turned < 2 * PI_F64 ? turned : 0;
}

FORMULA double mass2_of(const Particle *p) {
  const double mass2 = (p->energy + p->pz) * (p->energy - p->pz) - p->pt2;
  return mass2 > 0 ? mass2 : 0;
}

// y = sign(pz) ln((E + |pz|)^2 / (pt^2 + m^2)) / 2, a form that keeps its digits near the beam.
FORMULA double rapidity_of(const Particle *p) {
  const double forward = p->energy + fabs(p->pz);
  const double size = 0.5 * log_f64(forward * forward / (p->pt2 + mass2_of(p)));
  return p->pz > 0 ? size : p->pz < 0 ? -size : 0;
}

FORMULA Particle particle_of(double pt, double eta, double phi, double mass) {
  double sine, cosine;
  sincos_f64(phi, &sine, &cosine);
  Particle p = {pt * cosine, pt * sine, pt * sinh_f64(eta), 0, 0, eta, 0, pt};
  p.pt2 = p.px * p.px + p.py * p.py;
  p.energy = sqrt(p.pt2 + p.pz * p.pz + mass * mass);
  if (mass > 0) p.rapidity = rapidity_of(&p);
  p.phi = positive_angle(wrap_angle_f64(phi));
  return p;
}

// The E-scheme.
FORMULA Particle sum_of(const Particle *a, const Particle *b) {
  Particle p = {a->px + b->px, a->py + b->py, a->pz + b->pz, a->energy + b->energy, 0, 0, 0, 0};
  p.pt2 = p.px * p.px + p.py * p.py;
  p.rapidity = rapidity_of(&p);
  p.phi = positive_angle(atan2_f64(p.py, p.px));
  return p;
}

enum { INVALID_ROWS, REJECTED_ROWS, NOT_POSITIVE_ROWS, N_PARTICLE_COUNTERS };
#define PARTICLE_COUNTERS "invalid rejected not_positive"

typedef struct {
  Rows table;
  int32_t *offsets;
} AddRowsArgs;

typedef struct {
  Rows table;
  const double *pt, *eta, *phi, *mass;
  const double *where; // NULL keeps all
  double to_gev;
  int32_t input;
  const void *key; // NULL if it is the row's number
  ColumnForm key_form;
  Particles particles;
  int32_t *n_filled; // by event: the particles of the tables before this one
  int64_t *counters;
} GatherArgs;

#define MISSING_ET_COLUMNS(COLUMN) \
  COLUMN(float, met_x, "GeV", "Minus the sum of px") \
  COLUMN(float, met_y, "GeV", "Minus the sum of py") \
  COLUMN(float, met, "GeV", "Length of that vector; over jets it is MHT") \
  COLUMN(float, met_phi, "rad", "Its azimuth") \
  COLUMN(float, sum_et, "GeV", "Sum of pt, with its sign; over jets it is HT") \
  COLUMN(int32_t, n_rows, "", "Number of rows summed")

VIEW(MissingEt, MISSING_ET_COLUMNS);

typedef struct {
  Particles particles;
  MissingEt sums;
} SumArgs;

// An item is one of the n_events + 1 offsets. The first adds a table's to them; the second makes
// them those of a table with a row for each event.
KERNEL_SIGNATURE(add_rows, AddRowsArgs);
KERNEL_SIGNATURE(one_row_each, AddRowsArgs);
// An item is an event.
KERNEL_SIGNATURE(gather_particles, GatherArgs);
KERNEL_SIGNATURE(sum_particles, SumArgs);
