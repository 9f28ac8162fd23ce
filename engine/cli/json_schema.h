// A JSON Schema of pipeline files, made from the parameter tables.
#pragma once

#include "recoflow/text.h"

void print_json_schema(RfPool *pool);
