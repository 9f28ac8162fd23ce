// Which build of recoflow this is.
#pragma once

#include "recoflow/pool.h"

// The GNU build ID of the library or program that holds this code, in hexadecimal; "" without one.
const char *build_id(RfPool *pool);
