// A command's work: it takes options by name, fills a result and prints nothing. Each tool is
// listed in engine/api/command.c, and its tables in the manual.
#pragma once

#include <limits.h>

#include "engine/config/options.h"
#include "engine/run/caller.h"
#include "engine/store/database.h"
#include "engine/store/result.h"

typedef struct {
  RfPool *pool; // goes when the work ends, unlike the result's
  const Caller *caller;
  const Options *given;
  RfNames arguments; // the positional ones
  RfResult *result;  // keeps what it was given, even if the tool then fails
} Request;

typedef struct {
  const char *name;
  const char *options; // as add_option() takes them
  int min_arguments, max_arguments;
  void (*work)(const Request *request);
} Tool;

extern const Tool bench_tool, verify_tool, scan_tool, tune_tool, propose_tool, neighbours_tool,
    rerun_tool, list_tool, modules_tool, check_tool, graph_tool, query_tool, diff_tool, report_tool,
    trace_tool, export_tool, merge_tool;
