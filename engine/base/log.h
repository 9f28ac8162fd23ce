// Messages for the user that stop nothing. They go to the log of the library call under way.
#pragma once

#include "recoflow/fail.h"

typedef struct {
  RfLog *write; // NULL drops the messages
  void *user;
} Log;

// Sets this thread's log, which threads that it starts take over, and returns the one before.
Log use_log(Log log);
Log current_log(void);

void notice(const char *format, ...) PRINTF_LIKE(1);
void warning(const char *format, ...) PRINTF_LIKE(1); // of what may be a mistake
