#include "recoflow/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

char *rf_text_of_list(RfPool *pool, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
  va_end(again);
  char *result = rf_pool_alloc(pool, size, 1);
  vsnprintf(result, size, format, arguments);
  return result;
}

char *rf_text(RfPool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *result = rf_text_of_list(pool, format, arguments);
  va_end(arguments);
  return result;
}

const char *rf_copy_text(RfPool *pool, const char *string) {
  return string ? rf_pool_copy(pool, string, strlen(string) + 1) : NULL;
}

bool rf_same_text(const char *a, const char *b) { return a && b ? strcmp(a, b) == 0 : a == b; }

bool rf_ends_with(const char *string, const char *ending) {
  const size_t length = strlen(string), tail = strlen(ending);
  return length >= tail && strcmp(string + length - tail, ending) == 0;
}

void rf_add_name(RfPool *pool, RfNames *names, const char *name) {
  *APPEND(pool, names->items, names->count) = name;
}

RfNames rf_split_text(RfPool *pool, const char *string, const char *separators) {
  RfNames names = {0};
  while (string && *(string += strspn(string, separators))) {
    const size_t length = strcspn(string, separators);
    rf_add_name(pool, &names, rf_text(pool, "%.*s", (int)length, string));
    string += length;
  }
  return names;
}

char *rf_join_names(RfPool *pool, RfNames names, const char *separator) {
  size_t size = 1;
  for (int i = 0; i < names.count; i++) size += strlen(names.items[i]) + strlen(separator);
  char *joined = rf_pool_alloc(pool, size, 1), *end = joined;
  for (int i = 0; i < names.count; i++)
    end = stpcpy(stpcpy(end, i ? separator : ""), names.items[i]);
  return joined;
}

int rf_find_name(RfNames names, const char *name) {
  for (int i = 0; i < names.count; i++)
    if (rf_same_text(names.items[i], name)) return i;
  return -1;
}

bool rf_has_word(const char *words, const char *word) {
  while (words && *(words += strspn(words, " "))) {
    const size_t length = strcspn(words, " ");
    if (strncmp(words, word, length) == 0 && !word[length]) return true;
    words += length;
  }
  return false;
}

// Levenshtein's, ignoring case, on the first LONGEST characters.
static int edit_distance(const char *a, const char *b) {
  enum { LONGEST = 64 };
  const int n = (int)strnlen(a, LONGEST), m = (int)strnlen(b, LONGEST);
  int row[LONGEST + 1] = {0};
  for (int j = 0; j <= m; j++) row[j] = j;
  for (int i = 0; i < n; i++) {
    int diagonal = row[0]++;
    for (int j = 0; j < m; j++) {
      int best = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
      if (row[j] + 1 < best) best = row[j] + 1;
      if (row[j + 1] + 1 < best) best = row[j + 1] + 1;
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row[m];
}

const char *rf_suggest(RfPool *pool, const char *wrong, RfNames valid) {
  enum { FEW = 12 };
  if (valid.count == 0) return "there are none";
  int nearest = 0, least = edit_distance(wrong, valid.items[0]);
  for (int i = 1; i < valid.count; i++) {
    const int distance = edit_distance(wrong, valid.items[i]);
    if (distance < least) least = distance, nearest = i;
  }
  if (least <= 1 + (int)strlen(wrong) / 3)
    return rf_text(pool, "did you mean '%s'?", valid.items[nearest]);
  if (valid.count > FEW) return rf_text(pool, "the nearest is '%s'", valid.items[nearest]);
  return rf_text(pool, "choose from %s", rf_join_names(pool, valid, ", "));
}

const char *rf_shell_word(RfPool *pool, const char *word) {
  if (!strpbrk(word, " '\"\\$`!*?&;|<>()[]{}#~\t\n")) return word;
  const char *quoted = "";
  for (; *word; word++)
    quoted =
        *word == '\'' ? rf_text(pool, "%s'\\''", quoted) : rf_text(pool, "%s%c", quoted, *word);
  return rf_text(pool, "'%s'", quoted);
}

const char *rf_size_text(RfPool *pool, double bytes) {
  static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB"};
  int unit = 0;
  for (; bytes >= 999.5 && unit + 1 < COUNT_OF(units); unit++) bytes /= 1000;
  return rf_text(pool, "%.3g %s", bytes, units[unit]);
}

const char *rf_count_text(RfPool *pool, long long count) {
  if (count > -1000 && count < 1000) return rf_text(pool, "%lld", count);
  return rf_text(pool, "%s,%03lld", rf_count_text(pool, count / 1000), llabs(count % 1000));
}

const char *rf_real_text(RfPool *pool, double value) {
  char digits[32];
  for (int precision = 15; precision <= 17; precision++) {
    snprintf(digits, sizeof digits, "%.*g", precision, value);
    if (strtod(digits, NULL) == value) break;
  }
  return rf_text(pool, "%s", digits);
}

RfNames rf_copy_names(RfPool *pool, RfNames names) {
  RfNames copy = {0};
  for (int i = 0; i < names.count; i++)
    rf_add_name(pool, &copy, rf_text(pool, "%s", names.items[i]));
  return copy;
}
