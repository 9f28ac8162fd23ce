// A command of the program. Each is one file in this folder and one line in main.c.
#pragma once

#include <popt.h>

#include "recoflow/text.h"

typedef struct {
  const char *name;
  const char *arguments; // as in the usage line: "DB SQL-or-name"
  const char *summary;
  const char *examples; // lines for --help; may be NULL
  int min_arguments, max_arguments;
  const struct poptOption *options; // they point to the file's own variables; may be NULL
  RfStatus (*main)(RfPool *pool, RfNames arguments);
} Command;
