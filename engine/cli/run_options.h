// The options that every command which runs a pipeline shares, in groups for its popt table.
#pragma once

#include "engine/cli/command.h"
#include "engine/config/options.h"

extern const struct poptOption setting_options[], simulation_options[], event_options[],
    machine_options[], result_options[], resume_options[];

#define OPTION_GROUP(table, title) \
  { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, title, NULL }
#define RUN_OPTION_GROUPS \
  OPTION_GROUP(setting_options, "Cuts:"), OPTION_GROUP(event_options, "Events:"), \
      OPTION_GROUP(machine_options, "Scheduling (never changes the output):")

// The first argument is the pipeline; further ones are inputs, as a shell leaves them after -i.
// `storage` is the default for --storage.
RunOptions read_run_options(RfPool *pool, RfNames arguments, StorageMode storage);

// The strings of a POPT_ARG_ARGV option.
RfNames option_list(RfPool *pool, const char **values);
// A whole number in a range, or `fallback` if the option's text is NULL.
int64_t option_number(const char *option, const char *given, int64_t min, int64_t max,
                      int64_t fallback);
