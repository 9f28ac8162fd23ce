#pragma once

#include "engine/source/files/survey.h"

void survey_csv_table(RfPool *pool, const StoredTable *table, Survey *survey);
