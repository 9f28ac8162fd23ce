#include "engine/source/files/npy.h"

#include <ctype.h>
#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "'>' is taken for the foreign byte order");

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, LENGTH_AT = MAGIC_SIZE + 2 };

static const char *const damaged = "has a damaged header";

// What follows a quoted key and its colon, or "".
static const char *value_of(const char *dictionary, const char *key) {
  const char *at = strstr(dictionary, key);
  return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

// "<f4'": byte order, kind, bytes.
static const char *parse_type(const char *type, Encoding *encoding) {
  if (*type == '[') return "has named fields; save one array for each column";
  if (strlen(type) < 4 || !strchr("<>|=", type[0])) return damaged;
  const char kind = type[1], size = type[2];
  if (!strchr("biuf", kind)) return "does not hold numbers; convert it with astype()";
  if (!strchr(kind == 'f' ? "248" : "1248", size) || isdigit((unsigned char)type[3]))
    return "has numbers of over 64 bits; convert it with astype()";
  *encoding = (Encoding){kind == 'i' ? KIND_SIGNED : KIND_UNSIGNED, size - '0', type[0] == '>'};
  if (kind == 'f') encoding->kind = KIND_REAL;
  return NULL;
}

// "(5,)". Axes of length 1 do not matter.
static const char *parse_shape(const char *shape, int64_t *count) {
  if (*shape++ != '(') return damaged;
  *count = 1;
  while (*(shape += strspn(shape, " ,L")) != ')') {
    if (!isdigit((unsigned char)*shape)) return damaged;
    char *end = NULL;
    const long long length = strtoll(shape, &end, 10);
    if (length > INT64_MAX / 16) return damaged;
    if (length != 1 && *count != 1) return "has several dimensions; save one array for each column";
    if (length != 1) *count = length;
    shape = end;
  }
  return NULL;
}

const char *npy_parse(const char *bytes, size_t size, NpyArray *array) {
  if (size < LENGTH_AT + sizeof(uint32_t) || memcmp(bytes, magic, MAGIC_SIZE) != 0)
    return "is not a NumPy array";
  const size_t length_size = bytes[MAGIC_SIZE] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
  uint32_t length = 0;
  memcpy(&length, bytes + LENGTH_AT, length_size);
  array->header_size = LENGTH_AT + length_size + length;
  if (array->header_size > size || array->header_size > NPY_MAX_HEADER) return damaged;

  char dictionary[NPY_MAX_HEADER];
  memcpy(dictionary, bytes + LENGTH_AT + length_size, length);
  dictionary[length] = 0;
  const char *problem = parse_type(value_of(dictionary, "descr"), &array->encoding);
  return problem ? problem : parse_shape(value_of(dictionary, "shape"), &array->count);
}

void npy_format(char header[NPY_WRITTEN_HEADER], RfValueType type, int64_t count) {
  static const char kinds[] = {[KIND_SIGNED] = 'i', [KIND_UNSIGNED] = 'u', [KIND_REAL] = 'f'};
  const Encoding encoding = encoding_of(type);
  const int length = NPY_WRITTEN_HEADER - LENGTH_AT - (int)sizeof(uint16_t);
  const int used =
      snprintf(header, NPY_WRITTEN_HEADER,
               "%s%c%c%c%c{'descr': '<%c%d', 'fortran_order': False, 'shape': (%lld,), }", magic, 1,
               0, length, 0, kinds[encoding.kind], encoding.size, (long long)count);
  memset(header + used, ' ', (size_t)(NPY_WRITTEN_HEADER - used));
  header[NPY_WRITTEN_HEADER - 1] = '\n';
}
