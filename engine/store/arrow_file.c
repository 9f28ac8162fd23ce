// The tables and their slots are those of Arrow's Schema.fbs, Message.fbs and File.fbs.
#include "engine/store/arrow_file.h"

#include <string.h>

#define MAGIC "ARROW1"
enum { METADATA_V5 = 4, HEADER_SCHEMA = 1, HEADER_RECORD_BATCH = 3, ARROW_INT = 2, ARROW_REAL = 3 };

// ---- Flatbuffers ----

// Written front to back: a slot that points to something is linked when that is added.
typedef struct {
  char *bytes; // NULL only counts
  size_t size;
} Flat;

#define ABSENT INT64_MIN
enum { LATER = 0, SLOT = 8 };

static size_t padded(size_t size) { return (size + 7) & ~(size_t)7; }

static void set(Flat *flat, size_t at, int64_t value, size_t size) {
  if (flat->bytes) memcpy(flat->bytes + at, &value, size);
}

static size_t put(Flat *flat, int64_t value, size_t size) {
  set(flat, flat->size, value, size);
  flat->size += size;
  return flat->size - size;
}

static void put_text(Flat *flat, const char *text) {
  while (*text) put(flat, *text++, 1);
}

// Tables, vectors and texts all begin with four bytes, after which they are aligned to eight.
static void begin_object(Flat *flat, size_t slot, int64_t first) {
  while (flat->size % 8 != 4) put(flat, 0, 1);
  set(flat, slot, (int64_t)(flat->size - slot), 4);
  put(flat, first, 4);
}

// Every slot gets eight bytes, of which a narrower type is the first. Returns the first's place.
static size_t put_table(Flat *flat, size_t slot, int count, const int64_t *values) {
  while (flat->size % 8) put(flat, 0, 1);
  const size_t vtable = put(flat, 4 + 2 * count, 2);
  put(flat, 4 + SLOT * count, 2);
  for (int i = 0; i < count; i++) put(flat, values[i] == ABSENT ? 0 : 4 + SLOT * i, 2);
  begin_object(flat, slot, LATER);
  const size_t slots = flat->size;
  set(flat, slots - 4, (int64_t)(slots - 4 - vtable), 4);
  for (int i = 0; i < count; i++) put(flat, values[i], SLOT);
  return slots;
}
#define PUT_TABLE(flat, slot, ...) \
  put_table(flat, slot, COUNT_OF(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__})

static size_t slot_of(size_t table, size_t position) { return table + SLOT * position; }

// ---- The schema ----

static const Field *column_at(const Layout *layout, int column) {
  static const Field event = {{"event", TYPE_I64, sizeof(int64_t), "", ""}, ROLE_KEY, -1};
  return column ? &layout->fields[column - 1] : &event;
}

// As in field_value(), a narrow unsigned integer is never -1.
static bool has_bitmap(const Field *field) {
  const RfValueType type = field->column.type;
  return field->role == ROLE_NULLABLE && (rf_is_signed(type) || type == TYPE_U64);
}

static void put_field(Flat *flat, size_t slot, const Field *field) {
  const RfColumn *column = &field->column;
  const bool real = rf_is_real(column->type);
  const size_t table = // name, nullable, the type's kind, type, dictionary, children
      PUT_TABLE(flat, slot, LATER, field->role == ROLE_NULLABLE, real ? ARROW_REAL : ARROW_INT,
                LATER, ABSENT, LATER);
  begin_object(flat, slot_of(table, 0), (int64_t)strlen(column->name));
  put_text(flat, column->name);
  put(flat, 0, 1);
  if (real)
    PUT_TABLE(flat, slot_of(table, 3), column->type == TYPE_F32 ? 1 : 2);
  else
    PUT_TABLE(flat, slot_of(table, 3), 8 * (int64_t)column->size, rf_is_signed(column->type));
  begin_object(flat, slot_of(table, 5), 0);
}

static void put_schema(Flat *flat, size_t slot, const Layout *layout) {
  const size_t schema = PUT_TABLE(flat, slot, 0, LATER); // little-endian, fields
  begin_object(flat, slot_of(schema, 1), 1 + layout->n_fields);
  const size_t fields = flat->size;
  for (int i = 0; i <= layout->n_fields; i++) put(flat, LATER, 4);
  for (int i = 0; i <= layout->n_fields; i++)
    put_field(flat, fields + 4 * (size_t)i, column_at(layout, i));
}

// ---- Messages ----

// Returns the slot for its header.
static size_t begin_message(Flat *flat, int kind, size_t body_bytes) {
  put(flat, -1, 4);
  put(flat, LATER, 4);
  const size_t root = put(flat, LATER, 4);
  return slot_of(PUT_TABLE(flat, root, METADATA_V5, kind, LATER, (int64_t)body_bytes), 2);
}

static size_t end_message(Flat *flat, size_t start) {
  while (flat->size % 8) put(flat, 0, 1);
  set(flat, start + 4, (int64_t)(flat->size - start - 8), 4);
  return flat->size;
}

size_t arrow_head(char *to, const Layout *layout) {
  Flat flat = {to, 0};
  put_text(&flat, MAGIC);
  put(&flat, 0, 2);
  put_schema(&flat, begin_message(&flat, HEADER_SCHEMA, 0), layout);
  return end_message(&flat, 8);
}

// ---- Blocks ----

// What arrow_frame_block() puts before the body: two tables, and three pairs for each column.
static size_t header_bytes(const Layout *layout) {
  return 120 + 48 * (size_t)(1 + layout->n_fields);
}

static size_t bitmap_bytes(const Field *field, int64_t n_rows) {
  return has_bitmap(field) ? padded(((size_t)n_rows + 7) / 8) : 0;
}

size_t arrow_places(const Layout *layout, int64_t n_rows, size_t *places) {
  size_t at = header_bytes(layout);
  for (int i = 0; i <= layout->n_fields; i++) {
    const Field *field = column_at(layout, i);
    places[i] = at + bitmap_bytes(field, n_rows);
    at = places[i] + padded((size_t)n_rows * field->column.size);
  }
  return at;
}

// Returns the number of nulls. Inlined for each size, so that the loop has no branch.
static inline __attribute__((always_inline)) int64_t mark_valid(char *bitmap, const char *values,
                                                                size_t size, int64_t n_rows) {
  const uint64_t minus_one = UINT64_MAX >> (64 - 8 * size);
  int64_t n_valid = 0;
  for (int64_t first = 0; first < n_rows; first += 64) {
    uint64_t bits = 0;
    for (int64_t row = first + 64 < n_rows ? first + 64 : n_rows; row-- > first;) {
      uint64_t value = 0;
      memcpy(&value, values + (size_t)row * size, size);
      bits = 2 * bits + (value != minus_one);
    }
    memcpy(bitmap + first / 8, &bits, sizeof bits);
    n_valid += __builtin_popcountll(bits);
  }
  return n_rows - n_valid;
}

static int64_t fill_bitmap(char *values, const Field *field, int64_t n_rows) {
  if (!has_bitmap(field)) return 0;
  char *bitmap = values - bitmap_bytes(field, n_rows);
  const size_t size = field->column.size;
  return size == 1   ? mark_valid(bitmap, values, 1, n_rows)
         : size == 2 ? mark_valid(bitmap, values, 2, n_rows)
         : size == 4 ? mark_valid(bitmap, values, 4, n_rows)
                     : mark_valid(bitmap, values, 8, n_rows);
}

static void put_pair(Flat *flat, size_t first, size_t second) {
  put(flat, (int64_t)first, 8);
  put(flat, (int64_t)second, 8);
}

void arrow_frame_block(char *block, const Layout *layout, int64_t n_rows, const size_t *places) {
  const int last = layout->n_fields;
  const size_t body = header_bytes(layout);
  const size_t end = places[last] + padded((size_t)n_rows * column_at(layout, last)->column.size);
  Flat flat = {block, 0};
  const size_t header = begin_message(&flat, HEADER_RECORD_BATCH, end - body);
  const size_t batch = PUT_TABLE(&flat, header, n_rows, LATER, LATER); // length, nodes, buffers
  begin_object(&flat, slot_of(batch, 1), 1 + last);
  for (int i = 0; i <= last; i++)
    put_pair(&flat, (size_t)n_rows,
             (size_t)fill_bitmap(block + places[i], column_at(layout, i), n_rows));
  begin_object(&flat, slot_of(batch, 2), 2 * (int64_t)(1 + last));
  for (int i = 0; i <= last; i++) {
    const Field *field = column_at(layout, i);
    const size_t bitmap = bitmap_bytes(field, n_rows), size = (size_t)n_rows * field->column.size;
    put_pair(&flat, places[i] - bitmap - body, bitmap);
    put_pair(&flat, places[i] - body, size);
    memset(block + places[i] + size, 0, padded(size) - size);
  }
  end_message(&flat, 0);
}

size_t arrow_tail(char *to, const Layout *layout, int64_t n_blocks, const ArrowBlock *blocks) {
  Flat flat = {to, 0};
  put(&flat, UINT32_MAX, 8); // no more messages
  const size_t root = put(&flat, LATER, 4);
  const size_t footer = // version, schema, dictionaries, record batches
      PUT_TABLE(&flat, root, METADATA_V5, LATER, LATER, LATER);
  put_schema(&flat, slot_of(footer, 1), layout);
  begin_object(&flat, slot_of(footer, 2), 0);
  begin_object(&flat, slot_of(footer, 3), n_blocks);
  for (int64_t i = 0; i < n_blocks; i++) {
    put(&flat, blocks[i].start, 8);
    put_pair(&flat, header_bytes(layout), (size_t)blocks[i].bytes - header_bytes(layout));
  }
  put(&flat, (int64_t)(flat.size - root), 4);
  put_text(&flat, MAGIC);
  return flat.size;
}
