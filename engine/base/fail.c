#include "recoflow/fail.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Attempt {
  jmp_buf resume;
  RfFailure *failure;
  struct Attempt *outer;
} Attempt;

static _Thread_local Attempt *innermost;

void rf_fail(int status, const char *format, ...) {
  // Formatted aside, since an argument may be the message of the failure being filled.
  RfFailure failure = {.status = status};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(failure.message, sizeof failure.message, format, arguments);
  va_end(arguments);
  if (!innermost) abort(); // a fault of the program: every way in is an attempt
  *innermost->failure = failure;
  longjmp(innermost->resume, 1);
}

bool rf_attempt(void (*body)(void *context), void *context, RfFailure *failure) {
  Attempt here = {.failure = failure, .outer = innermost};
  innermost = &here;
  if (setjmp(here.resume)) {
    innermost = here.outer;
    return false;
  }
  body(context);
  innermost = here.outer;
  return true;
}
