// The truth that may come with a batch of hits.
#pragma once

#include "modules/tracking/hit_files.h"

// The particle of each hit in the input's order, from the table `truth`; -1 where it has none.
void find_owners_in_truth(RfLoad *load, int64_t *owners);
// Refuses identifiers that repeat.
void check_particles(RfLoad *load, const ParticleFile *particles);
// Makes positions relative to the beam spot, which the files have at `origin`.
void centre_truth(ParticleFile *particles, TrueVertices *vertices, Vector origin);
// Points a member of `loaded` to the particles' whole charges, if the file tells them.
void load_charges(RfLoad *load, int8_t **member);
