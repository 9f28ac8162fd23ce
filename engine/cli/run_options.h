// The options that every command which runs a pipeline shares, in groups for its popt table.
#pragma once

#include "engine/cli/command.h"
#include "engine/config/options.h"
#include "engine/store/database.h"

extern const struct poptOption setting_options[], simulation_options[], event_options[],
    machine_options[], result_options[], resume_options[];

#define OPTION_GROUP(table, title) \
  { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, title, NULL }
#define RUN_OPTION_GROUPS \
  OPTION_GROUP(setting_options, "Cuts:"), OPTION_GROUP(event_options, "Events:"), \
      OPTION_GROUP(machine_options, "Scheduling (never changes the output):")

const Options *given_options(RfPool *pool, RfNames arguments);

// The strings of a POPT_ARG_ARGV option.
RfNames listed_values(RfPool *pool, const char **values);
