// Completes the hit record from whatever the input gave.
#pragma once

#include "recoflow/launch.h"
#include "recoflow/tracking.h"

enum { CHARGE_BITS = 24, MAX_CHARGE = (1 << CHARGE_BITS) - 1 };
enum { UNKNOWN_SIZE = -1 };

VIEW(Hits, HIT_COLUMNS);

typedef struct {
  Hits given;                    // NULL where the input has no value
  Hits hits;                     // a column that is not NULL and not the given one is filled
  const uint16_t *narrow_sensor; // one of these, or neither if the input has no modules
  const int32_t *sensor;
  const uint32_t *charge_and_status;
  const int32_t *layer_starts;
  int32_t n_layers;
  const Layer *layers;
  const int64_t *module_ids; // these three are by sensor, or NULL without a geometry
  const int32_t *module_numbers;
  const ModuleFrame *frames;
  Vector beam_spot;
  Vector origin; // the beam spot in the frame of the given x, y, z
} HitsArgs;

KERNEL_SIGNATURE(complete_hits, HitsArgs); // for each layer of each event
