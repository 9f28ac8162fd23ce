// The program: picks a command, parses its options and turns a failure into an exit status. The
// Python package loads it as a private library.
#pragma once

#include "recoflow.h"

typedef RfStatus Preparation(RfContext *context);

// `prepare` may add readers and writers to the program's context, or be NULL.
__attribute__((visibility("default"))) int recoflow_program(int argc, const char **argv,
                                                            Preparation *prepare);
