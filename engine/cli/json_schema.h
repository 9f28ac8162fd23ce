// A JSON Schema of pipeline files, made from the parameter tables.
#pragma once

#include "engine/base/text.h"

void print_json_schema(Pool *pool);
