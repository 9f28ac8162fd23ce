// Columns that YAML takes from another table of the same event, by way of a link.
#pragma once
#include "engine/source/files/table_file.h"

// Puts the values in the place of the columns that point to them. Missing tables are NULL.
void follow_links(RfPool *pool, int n_tables, const TableRequest *requests,
                  TableFile *const *files);
