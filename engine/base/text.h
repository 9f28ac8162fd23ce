// Strings: formatting, word lists and suggestions.
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "engine/base/fail.h"
#include "engine/base/pool.h"

typedef struct {
  int count;
  const char **items;
} Names;

char *text(Pool *pool, const char *format, ...) PRINTF_LIKE(2);
char *text_of_list(Pool *pool, const char *format, va_list arguments);
bool same_text(const char *a, const char *b); // NULL equals only NULL
bool ends_with(const char *string, const char *ending);

// The non-empty pieces between any of the separators; none for NULL.
Names split_text(Pool *pool, const char *string, const char *separators);
char *join_names(Pool *pool, Names names, const char *separator);
void add_name(Pool *pool, Names *names, const char *name);
int find_name(Names names, const char *name); // -1 if absent

// Whether a list of words separated by spaces (or NULL) has this one.
bool has_word(const char *words, const char *word);

// The end of a message about an unknown name: "did you mean 'x'?", or the valid names.
const char *suggest(Pool *pool, const char *wrong, Names valid);

// Quoted if need be, for a command that the user is to paste.
const char *shell_word(Pool *pool, const char *word);

const char *size_text(Pool *pool, double bytes);     // "1.5 MB"
const char *count_text(Pool *pool, long long count); // "114,782"
const char *real_text(Pool *pool, double value);     // the shortest that reads back the same
