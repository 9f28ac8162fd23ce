#include "engine/run/conversion.h"

#define FROM(Type) ((const Type *)args->from)[row]
#define TO(Type, value) ((Type *)args->to)[row] = (Type)(value)

STEP bool put_integer(const ConversionArgs *args, int32_t row, int64_t value) {
  switch (args->to_type) {
  case TYPE_I8:
  case TYPE_U8:
    TO(uint8_t, value);
    break;
  case TYPE_I16:
  case TYPE_U16:
    TO(uint16_t, value);
    break;
  case TYPE_I32:
  case TYPE_U32:
    TO(uint32_t, value);
    break;
  default:
    TO(int64_t, value);
  }
  return value >= args->low && value <= args->high;
}

// An integer is rounded once to either type, and so both come.
STEP bool put_real(const ConversionArgs *args, int32_t row, double wide, float narrow) {
  if (args->to_type == TYPE_F64)
    TO(double, wide *= args->scale);
  else
    TO(float, wide = (double)(float)((double)narrow * args->scale));
  return !args->finite || wide - wide == 0;
}

STEP bool converts(const ConversionArgs *args, int32_t row) {
  const bool to_real = args->to_type >= TYPE_F32;
  if (args->from_type >= TYPE_F32) {
    const double value = args->from_type == TYPE_F32 ? (double)FROM(float) : FROM(double);
    if (to_real) return put_real(args, row, value, (float)value);
    const int64_t whole = fabs(value) < args->exact_below ? (int64_t)value : 0;
    return put_integer(args, row, whole) && (double)whole == value;
  }
  const int64_t value = rf_integer_at(args->from_type, args->from, row);
  if (!to_real) return put_integer(args, row, value);
  if (args->from_type != TYPE_U64) return put_real(args, row, (double)value, (float)value);
  return put_real(args, row, (double)(uint64_t)value, (float)(uint64_t)value);
}

STEP void convert_row(const ConversionArgs *args, int32_t row) {
  if (!converts(args, row)) atomic_min_i32(args->first_bad, row);
}

ITEM_KERNEL(convert_column, ConversionArgs, convert_row)
