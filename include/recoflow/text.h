// Strings: formatting, word lists and suggestions.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "recoflow/fail.h"
#include "recoflow/pool.h"

typedef struct {
  int count;
  const char **items;
} RfNames;

char *rf_text(RfPool *pool, const char *format, ...) PRINTF_LIKE(2);
char *rf_text_of_list(RfPool *pool, const char *format, va_list arguments);
const char *rf_copy_text(RfPool *pool, const char *string); // NULL stays NULL
bool rf_same_text(const char *a, const char *b);            // NULL equals only NULL
bool rf_ends_with(const char *string, const char *ending);

// The non-empty pieces between any of the separators; none for NULL.
RfNames rf_split_text(RfPool *pool, const char *string, const char *separators);
char *rf_join_names(RfPool *pool, RfNames names, const char *separator);
void rf_add_name(RfPool *pool, RfNames *names, const char *name);
RfNames rf_copy_names(RfPool *pool, RfNames names); // and their texts
int rf_find_name(RfNames names, const char *name);  // -1 if absent

// Whether a list of words separated by spaces (or NULL) has this one.
bool rf_has_word(const char *words, const char *word);

// The end of a message about an unknown name: "did you mean 'x'?", or the valid names.
const char *rf_suggest(RfPool *pool, const char *wrong, RfNames valid);

// Quoted if need be, for a command that the user is to paste.
const char *rf_shell_word(RfPool *pool, const char *word);

// One line, with control characters written as \n or \x1b.
const char *rf_printable(RfPool *pool, const char *string);
// In quotes. `<` is escaped too, so that it may stand inside an HTML script element.
void rf_write_json_text(FILE *to, const char *string);

const char *rf_size_text(RfPool *pool, double bytes);     // "1.5 MB"
const char *rf_count_text(RfPool *pool, long long count); // "114,782"
const char *rf_real_text(RfPool *pool, double value);     // the shortest that reads back the same
