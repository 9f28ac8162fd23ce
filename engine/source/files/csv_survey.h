// A text table's columns. One holds text if it has no number in its first rows.
#pragma once

#include "engine/source/files/survey.h"

void survey_csv_table(RfPool *pool, const StoredTable *table, Survey *survey);
