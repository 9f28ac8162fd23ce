// A JSON Schema of pipeline files, made from the parameter tables.
#pragma once

#include "engine/graph/registry.h"

void write_json_schema(RfPool *pool, FILE *to, const Registry *registry);
