// The optional truth table `showers`, which the sources of both cell chains pass on to validation.
#pragma once

#include "kernels/cells/showers.h"
#include "recoflow/module.h"

extern const RfTableType showers_type;
extern const RfFileTable showers_file;

// A source lists showers_file among its tables, has the output {&showers_type, "*"} and a Showers
// in `loaded`, and calls these from prepare(), load() and run().
void prepare_showers(RfSetup *setup, int output); // there is no output if the input has no truth
void load_showers(RfLoad *load, int output, Showers *loaded);
void publish_showers(RfWork *work, int output, const Showers *loaded);
