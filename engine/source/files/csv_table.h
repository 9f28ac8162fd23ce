// CSV as people save it: finds the header and the separator, then decodes the wanted columns.
#pragma once

#include "engine/source/files/stored_table.h"

void read_csv_table(RfPool *pool, StoredTable *table, const WantedColumn *wanted);
