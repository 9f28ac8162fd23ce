// A tracker of eight barrels in 2 T, and exact helices through it.
#pragma once

#include "tests/validation/checks.h"

// The barrels are at 3, 6, 9, 12, 20, 30, 45 and 60 cm, and the first four give seeds.
enum { TOY_LAYERS = 8 };

typedef struct {
  int event;
  double q_over_pt, phi, cot, z;
  unsigned missing, doubled; // a bit for each layer without a hit, or with a second module's
} ToyParticle;

// Writes toy.yaml and the folder `in`, with events 0 to n_events - 1. The particles start at
// (x, y) and are numbered from 0.
void write_toy(int n_events, double x, double y, int count, const ToyParticle *particles);
#define WRITE_TOY(n_events, ...) \
  write_toy(n_events, 0, 0, COUNT_OF(((const ToyParticle[]){__VA_ARGS__})), \
            (const ToyParticle[]){__VA_ARGS__})

#define TOY "toy.yaml -i in"
