// Decodes the coming pieces of a text table on other threads. Each guesses that a row begins on its
// second line, and goes on until anything is amiss. Its rows count only if the one reader that goes
// through the whole file arrives just there. That reader does the rest: rows that cross a border,
// and all that needs a message. So nothing depends on the number of threads.
#pragma once

#include "engine/base/crew.h"
#include "engine/source/files/csv_rows.h"

typedef struct ReadAhead ReadAhead;

// From now on it supplies the pieces for this decoder's reader.
ReadAhead *read_ahead(RfPool *pool, Crew *crew, Decoder *decoder);

// Between two rows: those that follow, if they are decoded already, or NULL. The reader is moved
// past them, and the caller must add them to its blocks.
const Decoder *take_rows_ahead(ReadAhead *ahead);
