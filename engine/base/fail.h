// Errors. fail() unwinds to the thread's innermost attempt(). Whatever must be released on the way
// belongs to a Pool (pool.h), so code in between needs no checks; it must not hold a lock.
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// The first four are the program's exit statuses; the scheduler handles the others.
typedef enum {
  STATUS_DONE,
  STATUS_FAILED,        // the run or the machine failed
  STATUS_USAGE,         // wrong usage, configuration or input
  STATUS_FAILED_EVENTS, // finished, but not every event could be processed
  STATUS_ARENA_FULL,    // try again with more memory or fewer events
  STATUS_TOO_MUCH_WORK, // try again with fewer events
} Status;

typedef struct {
  Status status;
  char message[1024];
} Failure;

// The message names the place, then the cause, then what to change; no final newline.
_Noreturn void fail(Status status, const char *format, ...) PRINTF_LIKE(2);

// Runs body(context); false, with *failure filled in, if it failed.
bool attempt(void (*body)(void *context), void *context, Failure *failure);

// A message for the user on standard error that does not stop anything.
void notice(const char *format, ...) PRINTF_LIKE(1);
