// npz: a zip archive with one NumPy array for each column. Uncompressed arrays stay where they are.
#pragma once

#include "engine/source/files/survey.h"

void read_npz_table(RfPool *pool, StoredTable *table, const WantedColumn *wanted);
void survey_npz_table(RfPool *pool, const StoredTable *table, Survey *survey);
