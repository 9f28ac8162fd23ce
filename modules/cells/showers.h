// The optional truth table `showers`, which the sources of both cell chains pass on to validation.
#pragma once

#include "engine/module.h"
#include "kernels/cells/showers.h"

extern const TableType showers_type;
extern const FileTable showers_file;

// A source lists showers_file among its tables, has the output {&showers_type, "*"} and a Showers
// in `loaded`, and calls these from prepare(), load() and run().
void prepare_showers(Setup *setup, int output); // there is no output if the input has no truth
void load_showers(Load *load, int output, Showers *loaded);
void publish_showers(Work *work, int output, const Showers *loaded);
