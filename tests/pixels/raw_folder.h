// A simulated folder of binary files, as pixeltrack-standalone would read it, and damage to it.
#pragma once

#include "tests/tracking/toy.h"

// A few tracks in each event.
#define FEW_TRACKS \
  "--set 'hits.simulation={pileup: 0, signal_density: 2, jets: 1, jet_particles: 3}'"

enum { RAW, FEDS, CABLING, GAINS, SENSORS, BEAM_SPOT, N_RAW_FILES };

typedef struct {
  const char *path;
  uint8_t *bytes;
  size_t size;
} RawFile;

typedef struct {
  RawFile files[N_RAW_FILES];
} RawFolder;

// Writes the folder `data`. The same events are in `npz`, as `export` writes them.
RawFolder write_raw_folder(int n_events);
void write_raw_file(RawFile file);
// Writes the file with one word changed.
void write_with_word(RawFile file, size_t offset, uint32_t word);

// Damages one file as these bytes say, runs on the folder, and mends it. Returns the run's status,
// which must lay any fault on the input.
int run_damaged(const RawFolder *folder, const uint8_t *damage, size_t size);
