// Random numbers for simulated events, the same on every machine. Draw in separate statements:
// C does not say in which order the arguments of a call or the terms of a sum are evaluated.
#pragma once

#include "recoflow/maths.h"

typedef struct {
  uint64_t state;
  double spare; // Gaussians come in pairs
  bool has_spare;
} Random;

// SplitMix64 (Steele, Lea and Flood, 2014).
FORMULA uint64_t random_bits(Random *random) {
  uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
  return bits ^ (bits >> 31);
}

// A stream that depends on these three alone, so an event is the same whichever thread makes it.
// `purpose` is any number that sets apart the streams of one event.
FORMULA Random random_stream(uint64_t seed, uint64_t event, uint64_t purpose) {
  Random random = {seed, 0.0, false};
  random.state = random_bits(&random) ^ event;
  random.state = random_bits(&random) ^ purpose;
  random.state = random_bits(&random);
  return random;
}

// Between 0 and 1, and never either.
FORMULA double random_uniform(Random *random) {
  return ((double)(int64_t)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

FORMULA double random_between(Random *random, double low, double high) {
  return low + (high - low) * random_uniform(random);
}

// One of 0 to count - 1.
FORMULA int32_t random_index(Random *random, int32_t count) {
  return (int32_t)(((random_bits(random) >> 32) * (uint64_t)count) >> 32);
}

// With mean 1.
FORMULA double random_exponential(Random *random) { return -log_f64(random_uniform(random)); }

// With mean 0 and width 1, by Marsaglia's polar method.
FORMULA double random_gaussian(Random *random) {
  random->has_spare = !random->has_spare;
  if (!random->has_spare) return random->spare;
  double u, v, radius2;
  do {
    u = random_between(random, -1.0, 1.0);
    v = random_between(random, -1.0, 1.0);
    radius2 = u * u + v * v;
  } while (radius2 >= 1.0);
  const double scale = sqrt(-2.0 * log_f64(radius2) / radius2);
  random->spare = v * scale;
  return u * scale;
}

// Exact for any mean, in time proportional to it: uniform numbers are multiplied until their
// product falls below e^-mean. A large mean is taken in parts, since e^-mean would underflow.
FORMULA int32_t random_poisson(Random *random, double mean) {
  const double largest_part = 512.0;
  int32_t count = 0;
  while (mean > 0.0) {
    const double limit = exp_f64(mean < largest_part ? -mean : -largest_part);
    double product = random_uniform(random);
    for (; product > limit; count++) product *= random_uniform(random);
    mean -= largest_part;
  }
  return count;
}
