// A view is the struct through which a kernel sees a table: its rows, and a pointer for each column
// that it lists. The engine binds these by name, so a view is private to whoever declares it:
//
//   #define CONE_TRACK_COLUMNS(COLUMN) COLUMN(const float, pt) COLUMN(const float, phi)
//   VIEW(ConeTracks, CONE_TRACK_COLUMNS);  // struct { Rows rows; const float *pt, *phi; }
//
// A column that its table does not have yet also gives its unit and meaning:
//
//   COLUMN(float, isolation, "GeV", "Sum of the other tracks' pt in a cone")
//
// A list may include other lists, a table's whole catalogue among them, and any number of ports may
// share one view (recoflow/module.h).
#pragma once

#include "recoflow/portable.h"

typedef enum {
  TYPE_I8,
  TYPE_U8,
  TYPE_I16,
  TYPE_U16,
  TYPE_I32,
  TYPE_U32,
  TYPE_I64,
  TYPE_U64,
  TYPE_F32,
  TYPE_F64,
  TYPE_OPAQUE, // a struct that only kernels read; always internal
} RfValueType;

FORMULA bool rf_is_real(RfValueType type) { return type == TYPE_F32 || type == TYPE_F64; }

FORMULA bool rf_is_signed(RfValueType type) {
  return type == TYPE_I8 || type == TYPE_I16 || type == TYPE_I32 || type == TYPE_I64;
}

// A row of a column of integers; a uint64_t wraps.
FORMULA int64_t rf_integer_at(RfValueType type, const void *values, int64_t row) {
  switch (type) { // clang-format off
  case TYPE_I8: return ((const int8_t *)values)[row];
  case TYPE_U8: return ((const uint8_t *)values)[row];
  case TYPE_I16: return ((const int16_t *)values)[row];
  case TYPE_U16: return ((const uint16_t *)values)[row];
  case TYPE_I32: return ((const int32_t *)values)[row];
  case TYPE_U32: return ((const uint32_t *)values)[row];
  default: return ((const int64_t *)values)[row];
  } // clang-format on
}

// A row of a column of any numbers.
FORMULA double rf_real_at(RfValueType type, const void *values, int64_t row) {
  if (type == TYPE_F32) return (double)((const float *)values)[row];
  if (type == TYPE_F64) return ((const double *)values)[row];
  if (type == TYPE_U64) return (double)((const uint64_t *)values)[row];
  return (double)rf_integer_at(type, values, row);
}

typedef struct {
  const char *name;
  RfValueType type;
  size_t size;
  const char *unit;
  const char *meaning;
} RfColumn;

typedef struct {
  const char *name; // of the struct
  const RfColumn *columns;
  int n_columns;
} RfView;

// A variable of a view's type, as the engine's functions take it.
typedef struct {
  const RfView *view;
  void *address;
} RfViewAt;

// clang-format off
// As in rf_work_input(work, TRACKS, AS(ConeTracks, &args.tracks)). A pointer to another type does
// not compile.
#define AS(View, pointer) \
  ((RfViewAt){&View##_view, (void *)_Generic(pointer, View *: (pointer), const View *: (pointer))})

// In a port's initialiser.
#define VIEW_OF(View) .view = &View##_view

#define VIEW_STRUCT(View, LIST) typedef struct { Rows rows; LIST(COLUMN_MEMBER) } View
#ifdef __CUDACC__
#define VIEW(View, LIST) VIEW_STRUCT(View, LIST)
#else
#define VIEW(View, LIST) \
  static const RfColumn View##_columns[] = {LIST(COLUMN_ROW)}; \
  static const RfView View##_view __attribute__((unused)) = {#View, View##_columns, 0 LIST(COLUMN_ONE)}; \
  VIEW_STRUCT(View, LIST)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define VALUE_TYPE_OF(Type) _Generic(*(Type *)0, \
    int8_t: TYPE_I8, uint8_t: TYPE_U8, int16_t: TYPE_I16, uint16_t: TYPE_U16, \
    int32_t: TYPE_I32, uint32_t: TYPE_U32, int64_t: TYPE_I64, uint64_t: TYPE_U64, \
    float: TYPE_F32, double: TYPE_F64, default: TYPE_OPAQUE)
#define COLUMN_MEMBER(...) COLUMN_MEMBER_OF(__VA_ARGS__, 0)
#define COLUMN_MEMBER_OF(Type, name, ...) Type *name;
#define COLUMN_ROW(...) COLUMN_ROW_OF(__VA_ARGS__, NULL, NULL, 0)
#define COLUMN_ROW_OF(Type, name, unit, meaning, ...) {#name, VALUE_TYPE_OF(Type), sizeof(Type), unit, meaning},
#define COLUMN_ONE(...) +1
// LIST(COLUMN_WORD) is the list's names in one string, separated by spaces.
#define COLUMN_WORD(...) COLUMN_WORD_OF(__VA_ARGS__, 0)
#define COLUMN_WORD_OF(Type, name, ...) " " #name
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
