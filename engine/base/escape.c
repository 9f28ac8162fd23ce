// Text that stays text, in a terminal and in JSON.
#include <string.h>

#include "recoflow/text.h"

// The number of bytes of the character at `at`; 0 if they are not UTF-8.
static int character_size(const unsigned char *at) {
  const int size = at[0] < 0x80 ? 1 : at[0] < 0xC2 ? 0 : at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : 4;
  for (int i = 1; i < size; i++)
    if ((at[i] & 0xC0) != 0x80) return 0;
  return at[0] > 0xF4 ? 0 : size;
}

const char *rf_printable(RfPool *pool, const char *string) {
  char *line = NEW(pool, char, 4 * strlen(string) + 1), *end = line;
  for (const unsigned char *at = (const unsigned char *)string; *at;) {
    const int size = character_size(at);
    const bool control = *at < 0x20 || *at == 0x7F || (*at == 0xC2 && at[1] < 0xA0);
    if (size && !control) {
      end = mempcpy(end, at, (size_t)size);
      at += size;
    } else {
      end += *at == '\n' ? sprintf(end, "\\n") : sprintf(end, "\\x%02x", *at);
      at++;
    }
  }
  return line;
}

void rf_write_json_text(FILE *to, const char *string) {
  putc('"', to);
  for (const unsigned char *at = (const unsigned char *)string; *at;) {
    const int size = character_size(at);
    if (*at == '"' || *at == '\\')
      fprintf(to, "\\%c", *at);
    else if (size == 0 || *at < 0x20 || *at == '<')
      fprintf(to, "\\u%04x", size ? *at : 0xFFFD);
    else
      fwrite(at, 1, (size_t)size, to);
    at += size ? size : 1;
  }
  putc('"', to);
}
