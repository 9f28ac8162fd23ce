// The table that filters and decisions write.
#pragma once

#include "kernels/trigger/filter.h"
#include "recoflow/table.h"

static const RfTableType decisions_type = {.name = "decisions",
                                           .meaning = "Whether a filter accepted the event",
                                           COLUMNS(DECISION_COLUMNS)};
