// Errors. rf_fail() unwinds to the thread's innermost rf_attempt(). Whatever must be released on
// the way belongs to a Pool (pool.h), so code in between needs no checks; it must not hold a lock.
#pragma once

#include <stdbool.h>

#include "recoflow.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// Beside RfStatus: failures after which the engine tries a batch again.
enum {
  STATUS_ARENA_FULL = 100, // with more memory or fewer events
  STATUS_TOO_MUCH_WORK,    // with fewer events
};
// To the user it is RF_USAGE. But that fails only the event being read, and this ends the run.
enum { STATUS_DAMAGED_FILE = STATUS_TOO_MUCH_WORK + 1 };

typedef struct {
  int status;
  char message[1024];
} RfFailure;

// The message names the place, then the cause, then what to change; no final newline.
_Noreturn void rf_fail(int status, const char *format, ...) PRINTF_LIKE(2);

// Runs body(context); false, with *failure filled in, if it failed.
bool rf_attempt(void (*body)(void *context), void *context, RfFailure *failure);

// Passes such a failure on, after cleaning up.
static inline _Noreturn void rf_fail_again(const RfFailure *failure) {
  rf_fail(failure->status, "%s", failure->message);
}
