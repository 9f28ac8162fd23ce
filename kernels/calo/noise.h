// Noise that depends on the event: on a cell's gain and, in the two-Gaussian model, on its energy.
#pragma once

#include "kernels/calo/numbers.h"
#include "recoflow/calo.h"
#include "recoflow/launch.h"
#include "recoflow/maths.h"

enum { N_GAINS = 4 }; // the next number marks an absent cell

typedef enum { PILEUP_NOISE_NONE, PILEUP_NOISE_QUADRATIC, PILEUP_NOISE_LINEAR } PileupNoise;

typedef struct {
  float plain;
  bool two_gaussian;
  float sigma1, sigma2, ratio, pileup;
} GainNoise;

#define SQRT_PI 1.77245385090551602730
#define SQRT_HALF 0.70710678118654752440

// exp(y^2) erfc(y) for y >= 0. Below 2 it is exp(y^2) minus the series
// 2/sqrt(pi) sum 2^n y^(2n+1) / (2n+1)!!, and above it Laplace's continued fraction.
FORMULA double scaled_erfc(double y) {
  enum { SERIES_TERMS = 32, FRACTION_TERMS = 48 };
  if (y < 2) {
    double series = 1;
    for (int n = SERIES_TERMS; n > 0; n--) series = 1 + series * 2 * y * y / (2 * n + 1);
    return exp_f64(y * y) - 2 / SQRT_PI * y * series;
  }
  double fraction = y;
  for (int n = FRACTION_TERMS; n > 0; n--) fraction = y + 0.5 * n / fraction;
  return 1 / (SQRT_PI * fraction);
}

FORMULA double erfc_f64(double y) { return exp_f64(-y * y) * scaled_erfc(y); }

// The y >= 0 with erfc(y) = tail, by Newton's method on ln erfc, which is concave.
FORMULA double inverse_erfc_f64(double tail) {
  enum { MOST_STEPS = 20 };
  const double target = log_f64(tail);
  double y = sqrt(target < 0 ? -target : 0);
  for (int i = 0; i < MOST_STEPS; i++) {
    const double scaled = scaled_erfc(y);
    const double step = (log_f64(scaled) - y * y - target) * scaled * SQRT_PI / 2;
    y += step;
    if (fabs(step) < 1e-7) break; // what is left is about its square
  }
  return y;
}

// The width s of the one Gaussian that makes an energy E as unlikely as two Gaussians do:
//   erfc(|E| / (s sqrt 2)) = (sigma1 erfc(x1 / sqrt 2) + R sigma2 erfc(x2 / sqrt 2))
//                            / (sigma1 + R sigma2),             x1, x2 = |E| / sigma1, sigma2
// As in ATLAS, the wider Gaussian alone counts far out, and the narrower one near 0.
FORMULA double two_gaussian_width(const GainNoise *noise, double energy) {
  const double far_out = 7.4, near_zero = 0.9;
  const double sigma1 = (double)noise->sigma1, sigma2 = (double)noise->sigma2;
  const double size = fabs(energy), share2 = (double)noise->ratio * sigma2;
  if (size == 0) return 0;
  if (sigma1 == 0) return sigma2;
  if (share2 == 0) return sigma1;
  const double wider = sigma1 > sigma2 ? sigma1 : sigma2;
  const double narrower = sigma1 > sigma2 ? sigma2 : sigma1;
  if (size / wider > far_out) return wider;
  if (size / narrower < near_zero) return narrower;
  const double y = size * SQRT_HALF;
  const double tail = sigma1 * erfc_f64(y / sigma1) + share2 * erfc_f64(y / sigma2);
  return ratio_or_zero(y, inverse_erfc_f64(tail / (sigma1 + share2)));
}

// With pile-up, s becomes sqrt(s^2 + b^2 L) or s + b L at luminosity L.
FORMULA float noise_at_energy(const GainNoise *noise, float energy, PileupNoise model,
                              float luminosity) {
  if (!noise->two_gaussian) return noise->plain;
  const double s = two_gaussian_width(noise, (double)energy), b = (double)noise->pileup;
  if (model == PILEUP_NOISE_QUADRATIC)
    return finite_float(sqrt(s * s + b * b * (double)luminosity));
  return finite_float(model == PILEUP_NOISE_LINEAR ? s + b * (double)luminosity : s);
}

VIEW(SignalTable, CALO_SIGNAL_COLUMNS);

typedef struct {
  int32_t n_cells;
  SignalTable signals;      // their noise is the result
  const GainNoise *by_gain; // [cell * N_GAINS + gain]
  PileupNoise pileup_model;
  float luminosity;
} NoiseArgs;

KERNEL_SIGNATURE(find_noise, NoiseArgs); // slot
