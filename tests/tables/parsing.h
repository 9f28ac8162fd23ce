// What must hold of the parser for any text at all.
#pragma once

#include "tests/support/support.h"

// The text is either refused as the user's mistake, or gives steps that a kernel can run. Returns
// whether it did.
bool check_parsing(const char *text, bool as_cuts);
