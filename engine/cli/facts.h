// Reads a result's values by the names of their columns.
#pragma once

#include "recoflow/text.h"

// Fails with the status and message of a library call, unless that is RF_OK.
void require(RfStatus status);

bool next_row(RfCursor *table); // false for NULL too
// A table at its first row; NULL if the command did not get that far.
RfCursor *first_row(RfResult *result, const char *table);

const char *text_of(const RfCursor *row, const char *column);
long long integer_of(const RfCursor *row, const char *column);
double real_of(const RfCursor *row, const char *column);
