// The optional truth table `showers`, which the sources of both cell chains pass on to validation.
#pragma once

#include "recoflow/cells.h"
#include "recoflow/module.h"

extern const RfFileTable showers_file;
#define SHOWERS_OUTPUT &rf_showers_type, VIEW_OF(Showers)

// A source lists showers_file among its tables, has the output {SHOWERS_OUTPUT} and a Showers
// in `loaded`, and calls these from prepare(), load() and run().
void prepare_showers(RfSetup *setup, int output); // there is no output if the input has no truth
void load_showers(RfLoad *load, int output, Showers *loaded);
void publish_showers(RfWork *work, int output, const Showers *loaded);
