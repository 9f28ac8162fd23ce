// Keeps a slow reader of our output, such as `less`, from holding up a query, which locks writers
// out of the database.
#pragma once

#include <stdbool.h>

// From now on, once standard output has kept us waiting, the rest goes to a temporary file.
void spool_start(void);
// Writes that rest. Call it when the database is closed. False, with errno, if output was lost.
bool spool_finish(void);
