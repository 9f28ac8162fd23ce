#include "engine/source/files/values.h"

Encoding encoding_of(RfValueType type) {
  Encoding encoding = {rf_is_signed(type) ? KIND_SIGNED : KIND_UNSIGNED, (int)rf_value_size(type),
                       false};
  if (rf_is_real(type)) encoding.kind = KIND_REAL;
  return encoding;
}

bool is_native(Encoding encoding, RfValueType type) {
  const Encoding native = encoding_of(type);
  return encoding.kind == native.kind && encoding.size == native.size && !encoding.swapped;
}

#define COPY(To, to, From, from) \
  for (int i = 0; i < count; i++) ((To *)(to))[i] = (To)((const From *)(from))[i]

static void swap_bytes(unsigned char *raw, int count, int size) {
  for (int i = 0; i < count; i++, raw += size)
    for (int low = 0, high = size - 1; low < high; low++, high--) {
      const unsigned char byte = raw[low];
      raw[low] = raw[high];
      raw[high] = byte;
    }
}

// IEEE 754 binary16: a sign, 5 bits of exponent with a bias of 15, and 10 of fraction.
static double half_value(uint16_t bits) {
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  double value = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
  if (exponent == 31) value = fraction ? (double)NAN : (double)INFINITY;
  return bits >> 15 ? -value : value;
}

static void widen_reals(int size, const void *raw, int count, double *wide) {
  if (size == 8)
    COPY(double, wide, double, raw);
  else if (size == 4)
    COPY(double, wide, float, raw);
  else
    for (int i = 0; i < count; i++) wide[i] = half_value(((const uint16_t *)raw)[i]);
}

// Unsigned values above INT64_MAX wrap.
static void widen_integers(Encoding from, const void *raw, int count, int64_t *wide) {
  const bool is_signed = from.kind == KIND_SIGNED;
  if (from.size == 8)
    COPY(int64_t, wide, int64_t, raw);
  else if (from.size == 4 && is_signed)
    COPY(int64_t, wide, int32_t, raw);
  else if (from.size == 4)
    COPY(int64_t, wide, uint32_t, raw);
  else if (from.size == 2 && is_signed)
    COPY(int64_t, wide, int16_t, raw);
  else if (from.size == 2)
    COPY(int64_t, wide, uint16_t, raw);
  else if (is_signed)
    COPY(int64_t, wide, int8_t, raw);
  else
    COPY(int64_t, wide, uint8_t, raw);
}

double exact_below(Encoding from) {
  return ldexp(1, from.size == 8 ? 53 : (from.size == 4 ? 24 : 11));
}

static int make_whole(Encoding from, const double *reals, int count, int64_t *integers) {
  const double limit = exact_below(from);
  for (int i = 0; i < count; i++) {
    if (!(fabs(reals[i]) < limit) || reals[i] != (double)(int64_t)reals[i]) return i;
    integers[i] = (int64_t)reals[i];
  }
  return count;
}

IntegerRange range_to_fit(NumberKind kind, Encoding to) {
  const int unused_bits = 64 - 8 * to.size;
  const int64_t high = INT64_MAX >> unused_bits;
  if (to.kind == KIND_SIGNED) return (IntegerRange){kind == KIND_UNSIGNED ? 0 : -high - 1, high};
  if (unused_bits) return (IntegerRange){0, 2 * high + 1};
  return (IntegerRange){kind == KIND_UNSIGNED ? INT64_MIN : 0, INT64_MAX};
}

// A range is a power of two long, so one pass without a branch shows whether all lie in it.
static int count_in_range(const int64_t *integers, int count, IntegerRange range) {
  uint64_t all_bits = 0;
  for (int i = 0; i < count; i++) all_bits |= (uint64_t)integers[i] - (uint64_t)range.low;
  if (all_bits <= (uint64_t)range.high - (uint64_t)range.low) return count;
  int good = 0;
  while (good < count && integers[good] >= range.low && integers[good] <= range.high) good++;
  return good;
}

static int store_integers(NumberKind kind, const int64_t *integers, int count, RfValueType to,
                          void *values) {
  const bool is_unsigned = kind == KIND_UNSIGNED;
  if (to == TYPE_F32 && is_unsigned) COPY(float, values, uint64_t, integers);
  if (to == TYPE_F64 && is_unsigned) COPY(double, values, uint64_t, integers);
  if (to == TYPE_F32 && !is_unsigned) COPY(float, values, int64_t, integers);
  if (to == TYPE_F64 && !is_unsigned) COPY(double, values, int64_t, integers);
  if (rf_is_real(to)) return count;
  const Encoding target = encoding_of(to);
  count = count_in_range(integers, count, range_to_fit(kind, target));
  if (target.size == 8) memcpy(values, integers, (size_t)count * sizeof *integers);
  if (target.size == 4) COPY(uint32_t, values, int64_t, integers);
  if (target.size == 2) COPY(uint16_t, values, int64_t, integers);
  if (target.size == 1) COPY(uint8_t, values, int64_t, integers);
  return count;
}

// By way of the widest type of the value's kind.
int convert_values(Encoding from, void *raw, int count, RfValueType to, void *values) {
  int64_t integers[MAX_CONVERTED];
  double reals[MAX_CONVERTED];
  if (from.swapped) swap_bytes(raw, count, from.size);
  if (from.kind != KIND_REAL) {
    widen_integers(from, raw, count, integers);
    return store_integers(from.kind, integers, count, to, values);
  }
  widen_reals(from.size, raw, count, reals);
  if (to == TYPE_F32) COPY(float, values, double, reals);
  if (to == TYPE_F64) COPY(double, values, double, reals);
  if (rf_is_real(to)) return count;
  return store_integers(KIND_SIGNED, integers, make_whole(from, reals, count, integers), to,
                        values);
}

// Without a branch, so that it is vectorised: every float of every event passes through here.
static bool all_finite(const float *values, int64_t count) {
  // Adding one to an exponent of all ones carries into the sign bit.
  uint32_t carries = 0;
  for (int64_t i = 0; i < count; i++)
    carries |= (float_bits(values[i]) & 0x7f800000U) + 0x00800000U;
  return carries >> 31 == 0;
}

int64_t count_finite(RfValueType type, const void *values, int64_t count) {
  if (!rf_is_real(type) || (type == TYPE_F32 && all_finite(values, count))) return count;
  int64_t row = 0;
  while (row < count && isfinite(rf_real_at(type, values, row))) row++;
  return row;
}

void scale_values(RfValueType type, void *values, int64_t count, double scale) {
  float *singles = values;
  double *doubles = values;
  if (type == TYPE_F32)
    for (int64_t i = 0; i < count; i++) singles[i] = (float)((double)singles[i] * scale);
  if (type == TYPE_F64)
    for (int64_t i = 0; i < count; i++) doubles[i] *= scale;
}

const char *type_description(RfValueType type) {
  static const char *const descriptions[] = {
      [TYPE_I8] = "a whole number from -128 to 127",
      [TYPE_U8] = "a whole number from 0 to 255",
      [TYPE_I16] = "a whole number from -32768 to 32767",
      [TYPE_U16] = "a whole number from 0 to 65535",
      [TYPE_I32] = "an exact whole number from -2147483648 to 2147483647",
      [TYPE_U32] = "an exact whole number from 0 to 4294967295",
      [TYPE_I64] = "an exact whole number from -2^63 to 2^63 - 1",
      [TYPE_U64] = "an exact whole number from 0 to 2^64 - 1",
      [TYPE_F32] = "a finite number below 3.4e38",
      [TYPE_F64] = "a finite number",
      [TYPE_OPAQUE] = "a number"};
  return descriptions[type];
}
