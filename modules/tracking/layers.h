// The layers and the beam spot, as every source of a tracking chain takes them. Such a source's
// parameters begin with a HitsParams, and its state with a HitsState.
#pragma once

#include "modules/tracking/hit_files.h"

extern const RfParam layer_fields[];

// Rows of its parameter table. `within` is the way to the HitsParams, such as `hits.`, or empty.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LAYER_PARAMS(Params, within) \
  {PARAM_ROW(Params, within layers, "layers", NULL, "", "The layers, numbered from 0 as listed"), \
   .type = PARAM_RECORDS, .fields = layer_fields}, \
  {PARAM_ROW(Params, within beam_spot, "beam_spot", "[0, 0, 0]", "cm", \
             "x, y, z in the detector's frame"), \
   .type = PARAM_FLOAT, .list = true, .min = -1e4, .max = 1e4}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

const TrackerLayers *configure_layers(RfSetup *setup);

static inline void label_layers(RfSetup *setup, int output, const TrackerLayers *layers) {
  rf_setup_labels(setup, output, "layer", (RfNames){layers->count, layers->names});
}
