#include "engine/base/log.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local Log current;

Log use_log(Log log) {
  const Log before = current;
  current = log;
  return before;
}

Log current_log(void) { return current; }

static void write_message(RfLevel level, const char *format, va_list arguments) {
  char message[2048];
  vsnprintf(message, sizeof message, format, arguments);
  if (current.write) current.write(current.user, level, message);
}

void notice(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_message(RF_NOTE, format, arguments);
  va_end(arguments);
}

void warning(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  write_message(RF_WARNING, format, arguments);
  va_end(arguments);
}
