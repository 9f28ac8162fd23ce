// Options as a user gives them: by the command line's long names, with text for values.
#pragma once

#include <stdint.h>

#include "recoflow/text.h"

typedef struct {
  const char *name;  // without dashes; NULL for a positional argument
  const char *value; // NULL for a switch
} Option;

typedef struct {
  int count;
  Option *items;
} Options;

// Adds a copy, if `known` has it: words, with "=" after those that take a value.
void add_option(RfPool *pool, Options *given, const char *known, const char *name,
                const char *value);

bool has_option(const Options *given, const char *name);
RfNames option_list(RfPool *pool, const Options *given, const char *name); // all its values

// These read an option's last value.
const char *option_text(const Options *given, const char *name, const char *fallback);
int64_t option_integer(const Options *given, const char *name, int64_t min, int64_t max,
                       int64_t fallback);
double option_real(const Options *given, const char *name, double min, double max, double fallback);

// These read a part of a value; `what` begins the message if it is refused.
int64_t integer_in_range(const char *what, const char *digits, int64_t min, int64_t max);
int choice_among(RfPool *pool, const char *what, const char *word, const char *choices);
