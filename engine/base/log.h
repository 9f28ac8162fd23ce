// Messages for the user that stop nothing. They go to the log of the library call under way.
#pragma once

#include "recoflow/fail.h"

void notice(const char *format, ...) PRINTF_LIKE(1);
