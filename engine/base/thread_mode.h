// What a host program may have set on a thread that changes how numbers are read and rounded.
#pragma once

#include <fenv.h>
#include <locale.h>

typedef struct {
  locale_t locale;
  fenv_t floating_point;
} ThreadMode;

// The C locale, rounding to nearest, subnormal numbers and no traps. Returns the mode before.
static inline ThreadMode enter_standard_mode(void) {
  // glibc gives a constant for the C locale: this cannot fail, and needs no freeing.
  ThreadMode before = {.locale = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))};
  fegetenv(&before.floating_point);
  fesetenv(FE_DFL_ENV);
  return before;
}

static inline void restore_mode(const ThreadMode *mode) {
  uselocale(mode->locale);
  fesetenv(&mode->floating_point);
}
