// The truth that may come with a batch of hits or of pixels, which are their source's first output.
#pragma once

#include "modules/tracking/hit_files.h"

typedef struct {
  ParticleFile particles; // without its charges
  int8_t *charges;
  TrueVertices vertices;
} LoadedTruth;

// The source's outputs for them.
typedef struct {
  int particles, vertices;
} TruthPorts;

#define PARTICLES_PORT \
  { &particles_type, VIEW_OF(Particles), .on_demand = PARTICLE_COLUMNS(COLUMN_WORD) }
#define TRUE_VERTICES_PORT \
  { &true_vertices_type, VIEW_OF(TrueVertices), .on_demand = TRUE_VERTEX_COLUMNS(COLUMN_WORD) }

// Leaves out of an output what the table of the events lacks.
void omit_what_is_missing(RfSetup *setup, int output, const RfFileTable *table);
void omit_missing_truth(RfSetup *setup, TruthPorts ports);
// Checks it, and makes its positions relative to the beam spot. `truth` is a member of `loaded`.
void load_truth(RfLoad *load, TruthPorts ports, LoadedTruth *truth);
void output_truth(RfWork *work, TruthPorts ports, LoadedTruth truth);

// The particle of each hit in the input's order, from the table `truth`; -1 where it has none.
void find_owners_in_truth(RfLoad *load, int64_t *owners);
