// The mistakes that a module's descriptor shows by itself.
#pragma once

#include "recoflow/module.h"

// Fails with a message that begins with `place`.
void check_module(RfPool *pool, const char *place, const RfModule *module);
