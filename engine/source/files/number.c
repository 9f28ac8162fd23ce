#include "engine/source/files/number.h"

#include <stdlib.h>
#include <strings.h>

#include "engine/source/files/values.h"

enum { MAX_LENGTH = 400, MAX_EXPONENT = 99999 };

// digits x 10^exponent
typedef struct {
  bool negative;
  uint64_t digits;
  int exponent;
  bool inexact; // digits other than 0 did not fit
  bool plain;   // it has neither a decimal mark nor an exponent
} Decimal;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *scan_digits(const char *start, Decimal *number, bool fractional) {
  uint64_t digits = number->digits;
  const char *at = start;
  for (; is_digit(*at); at++) {
    const unsigned digit = (unsigned)(*at - '0');
    if (digits >= UINT64_MAX / 10 && digits > (UINT64_MAX - digit) / 10) break;
    digits = digits * 10 + digit;
  }
  if (fractional) number->exponent -= (int)(at - start);
  number->digits = digits;
  for (; is_digit(*at); at++) {
    number->digits = UINT64_MAX; // so that no later digit fits
    number->inexact = true;
  }
  return at;
}

static const char *scan_exponent(const char *at, Decimal *number) {
  const bool negative = *at == '-';
  if (*at == '-' || *at == '+') at++;
  if (!is_digit(*at)) return NULL;
  int exponent = 0;
  for (; is_digit(*at); at++) exponent = min_i32(exponent * 10 + (*at - '0'), MAX_EXPONENT);
  number->exponent += negative ? -exponent : exponent;
  return at;
}

static bool scan_decimal(const char *field, Decimal *number, Spelling *spelling) {
  *number = (Decimal){.negative = *field == '-'};
  const char *whole = field + (*field == '-' || *field == '+');
  const char *at = scan_digits(whole, number, false);
  const ptrdiff_t n_whole = at - whole;
  ptrdiff_t n_fractional = 0;
  if (*at == '.' || *at == ',') {
    spelling->mark = *at;
    const char *fraction = at + 1;
    at = scan_digits(fraction, number, true);
    n_fractional = at - fraction;
    spelling->like_groups =
        n_whole >= 1 && n_whole <= 3 && *whole != '0' && n_fractional == 3 && !*at;
  }
  number->plain = !spelling->mark && !*at;
  if (*at == 'e' || *at == 'E') at = scan_exponent(at + 1, number);
  return n_whole + n_fractional > 0 && at && !*at && at - field < MAX_LENGTH;
}

// Where the digits and the power of ten are both exact doubles, one operation rounds correctly.
// With more digits it is out by two units in the last place at most.
static bool quick_double(const Decimal *number, double *value) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (number->inexact || abs(number->exponent) >= COUNT_OF(powers)) return false;
  const double digits = (double)number->digits, power = powers[abs(number->exponent)];
  *value = number->exponent < 0 ? digits / power : digits * power;
  if (number->negative) *value = -*value;
  return true;
}

// Such a double rounds to the wrong float only if it lies that near the middle between two.
static bool between_floats(double value) {
  enum { MARGIN = 4 };
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits & 0x1fffffffU) - (0x10000000U - MARGIN) <= 2 * (uint64_t)MARGIN;
}

static double real_value(const char *field, const Decimal *number, RfValueType type) {
  double value = 0;
  if (quick_double(number, &value) &&
      (type == TYPE_F32 ? !between_floats(value) : number->digits >> 53 == 0))
    return value;
  char copy[MAX_LENGTH];
  memcpy(copy, field, strlen(field) + 1);
  char *comma = strchr(copy, ',');
  if (comma) *comma = '.';
  return type == TYPE_F32 ? (double)strtof(copy, NULL) : strtod(copy, NULL);
}

static bool store_real(double real, RfValueType type, void *value) {
  if (type == TYPE_F64) {
    *(double *)value = real;
    return isfinite(real);
  }
  *(float *)value = (float)real;
  return isfinite((float)real);
}

// 3.0 and 3e2 are whole numbers, but not those that were rounded on their way to the file: reals
// from 2^53 on, and long numbers whose last digits are not written, as in 4.50587E+15.
static bool make_whole(const char *field, Decimal *number) {
  if (number->plain) return !number->inexact;
  const double real = fabs(real_value(field, number, TYPE_F64));
  if (real >= 0x1p53 || real != floor(real) || (real >= 1e6 && number->exponent > 0)) return false;
  number->digits = (uint64_t)real;
  return true;
}

static bool store_integer(const Decimal *number, RfValueType type, void *value) {
  const Encoding encoding = encoding_of(type);
  const uint64_t all_ones = UINT64_MAX >> (64 - 8 * encoding.size);
  uint64_t limit = number->negative ? 0 : all_ones;
  if (encoding.kind == KIND_SIGNED) limit = all_ones / 2 + number->negative;
  const uint64_t bits = number->negative ? 0 - number->digits : number->digits;
  memcpy(value, &bits, (size_t)encoding.size); // the low bytes come first
  return number->digits <= limit;
}

bool parse_number(const char *field, RfValueType type, void *value, Spelling *spelling) {
  *spelling = (Spelling){0};
  const bool is_real = rf_is_real(type);
  Decimal number;
  if (!scan_decimal(field, &number, spelling)) {
    const bool truth = strcasecmp(field, "true") == 0;
    if (is_real || (!truth && strcasecmp(field, "false") != 0)) return false;
    number = (Decimal){.digits = truth, .plain = true};
  }
  if (is_real) return store_real(real_value(field, &number, type), type, value);
  return make_whole(field, &number) && store_integer(&number, type, value);
}
