// The program's commands. Most are the library's command of the same name, with help and a printer.
#pragma once

#include <popt.h>

#include "recoflow/text.h"

typedef struct Command Command;

typedef struct {
  const char *name, *value; // a switch has no value
} GivenOption;

// A command as the user typed it.
typedef struct {
  RfPool *pool;
  RfContext *context; // with the plug-ins loaded
  const Command *command;
  RfNames arguments;
  int n_options;
  GivenOption *options;
} Invocation;

struct Command {
  const char *name;
  struct {
    const char *usage; // "DB SQL-or-name"
    int least, most;
  } arguments;
  const char *summary;
  const char *examples;             // lines for --help; may be NULL
  const struct poptOption *options; // may be NULL
  // What follows the result's text, if anything does.
  void (*print)(RfPool *pool, RfResult *result);
  // For a command that is more than that. It ends with rf_fail() unless its status is 0.
  void (*main)(Invocation *call);
};

extern const Command *const commands[]; // in the order of the help text, and then NULL

#define TEXT_OPTION(name, letter, help, value) \
  { name, letter, POPT_ARG_STRING, NULL, 0, help, value }
#define LIST_OPTION(name, letter, help, value) \
  { name, letter, POPT_ARG_ARGV, NULL, 0, help, value }
#define SWITCH_OPTION(name, help) \
  { name, 0, POPT_ARG_NONE, NULL, 0, help, NULL }
#define OPTION_GROUP(table, title) \
  { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)(table), 0, title, NULL }

extern const struct poptOption setting_options[], event_options[], machine_options[];
#define RUN_OPTION_GROUPS \
  OPTION_GROUP(setting_options, "Cuts:"), OPTION_GROUP(event_options, "Events:"), \
      OPTION_GROUP(machine_options, "Scheduling (never changes the output):")

// Takes an option out of the invocation and returns its values, which end with NULL.
RfNames take_option(Invocation *call, const char *name);

// Executes the library's command, and prints its result.
void execute_command(Invocation *call);
void execute_query(Invocation *call);
void execute_run(Invocation *call);
