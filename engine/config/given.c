#include "engine/config/given.h"

#include "engine/config/value.h"

static void check_option(RfPool *pool, const char *known, const char *name, const char *value) {
  const RfNames names = rf_split_text(pool, known, "= ");
  if (rf_find_name(names, name) < 0)
    rf_fail(RF_USAGE, "unknown option '%s'; %s", name, rf_suggest(pool, name, names));
  const bool is_switch = rf_has_word(known, name);
  if (is_switch && value) rf_fail(RF_USAGE, "--%s: is a switch, and takes no value", name);
  if (!is_switch && !value) rf_fail(RF_USAGE, "--%s: needs a value", name);
}

void add_option(RfPool *pool, Options *given, const char *known, const char *name,
                const char *value) {
  if (name) check_option(pool, known, name, value);
  if (!name && !value) rf_fail(RF_USAGE, "an option needs a name, and an argument a value");
  const Option copy = {rf_copy_text(pool, name), rf_copy_text(pool, value)};
  *APPEND(pool, given->items, given->count) = copy;
}

static const Option *last_option(const Options *given, const char *name) {
  for (int i = given->count - 1; i >= 0; i--)
    if (rf_same_text(given->items[i].name, name)) return &given->items[i];
  return NULL;
}

bool has_option(const Options *given, const char *name) { return last_option(given, name); }

RfNames option_list(RfPool *pool, const Options *given, const char *name) {
  RfNames values = {0};
  for (int i = 0; i < given->count; i++)
    if (rf_same_text(given->items[i].name, name)) rf_add_name(pool, &values, given->items[i].value);
  return values;
}

const char *option_text(const Options *given, const char *name, const char *fallback) {
  const Option *option = last_option(given, name);
  return option ? option->value : fallback;
}

static Value scalar_of(const char *text) {
  return (Value){.kind = VALUE_SCALAR, .place = "command line", .text = text};
}

int64_t integer_in_range(const char *what, const char *digits, int64_t min, int64_t max) {
  const Value value = scalar_of(digits);
  const int64_t number = expect_integer(&value, what);
  if (number < min || number > max)
    rf_fail(RF_USAGE, "%s %s: must be from %lld to %lld", what, digits, (long long)min,
            (long long)max);
  return number;
}

enum { MAX_NAME_BYTES = 64 };

static const char *with_dashes(char spelled[MAX_NAME_BYTES], const char *name) {
  snprintf(spelled, MAX_NAME_BYTES, "--%s", name);
  return spelled;
}

int64_t option_integer(const Options *given, const char *name, int64_t min, int64_t max,
                       int64_t fallback) {
  char what[MAX_NAME_BYTES];
  const char *digits = option_text(given, name, NULL);
  return digits ? integer_in_range(with_dashes(what, name), digits, min, max) : fallback;
}

double option_real(const Options *given, const char *name, double min, double max,
                   double fallback) {
  char what[MAX_NAME_BYTES];
  const Value value = scalar_of(option_text(given, name, NULL));
  if (!value.text) return fallback;
  const double number = expect_number(&value, with_dashes(what, name));
  if (number < min || number > max)
    rf_fail(RF_USAGE, "%s %s: must be from %g to %g", what, value.text, min, max);
  return number;
}

int choice_among(RfPool *pool, const char *what, const char *word, const char *choices) {
  const RfNames names = rf_split_text(pool, choices, " ");
  if (rf_find_name(names, word) < 0)
    rf_fail(RF_USAGE, "%s %s: choose from %s", what, word, rf_join_names(pool, names, ", "));
  return rf_find_name(names, word);
}
