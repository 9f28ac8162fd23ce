// What each command says of its result. One that failed may have got only part of the way.
#pragma once

#include "engine/cli/tables.h"

typedef void Printer(RfPool *pool, RfResult *result);
Printer print_run, print_rerun, print_bench, print_verify, print_scan, print_tune, print_list,
    print_diff, print_files, print_trace, print_export, print_merge;

void print_query(RfPool *pool, RfResult *result, PrintFormat format);

// On standard error, as the context's log.
void print_message(void *user, RfLevel level, const char *message);
