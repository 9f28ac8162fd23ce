// Events made by hand: exact helices through ideal layers at the places of CMS's, so that the CMS
// pipelines run on them without a geometry.
#pragma once

#include "tests/support/support.h"

#define DB "toy.db"

enum { TOY_BARRELS = 4, TOY_LAYERS = 10, NO_SIZE = -1 };

typedef struct {
  int event, layer, module, size;
  int16_t iphi;
  float x, y, z, variance;
} ToyHit;

typedef struct {
  int event;
  double pt; // GeV, with the sign of the charge
  double phi, cot_theta, z;
} ToyTrack;

typedef struct {
  int count;
  ToyHit *items;
} ToyHits;

// Adds a hit on a module of its own. The result is good until the next is added.
ToyHit *add_toy_hit(ToyHits *hits, int event, int layer, double r, double phi, double z);
// Adds the hit where a track reaches this radius.
ToyHit *add_crossing(ToyHits *hits, ToyTrack track, int layer, double r);
// Adds a track's hits in the layers whose digits are listed.
void add_track(ToyHits *hits, ToyTrack track, const char *layers);
// Tracks through all barrels, from a few collisions.
void add_random_tracks(ToyHits *hits, int event, int count);

// Writes the folder `in`, with events 0 to n_events - 1.
void write_hits(const ToyHits *hits, int n_events);
// Runs on that folder, into a fresh DB.
void run_toy(const char *arguments);

// Of DB's last run: a counter, and the candidates that a cut rejected, summed over events and keys.
int64_t counter(const char *node, const char *name);
int64_t rejected_by(const char *node, const char *cut);

void assert_no_rows(const char *query);
void assert_same_rows(const char *query, const char *other);
