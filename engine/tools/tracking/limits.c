#include "engine/tools/tracking/limits.h"

#include <math.h>
#include <stdlib.h>

#include "engine/base/order.h"

void add_measured(RfPool *pool, Measured *measured, double value) {
  if (isfinite((float)value)) *APPEND(pool, measured->values, measured->count) = (float)value;
}

static int rising(const void *first, const void *second) {
  return COMPARED(*(const float *)first, *(const float *)second);
}

double quantile(Measured measured, double share) {
  if (measured.count == 0) return 0;
  qsort(measured.values, (size_t)measured.count, sizeof(float), rising);
  const double position = share * (measured.count - 1);
  return (double)measured.values[(int)(share < 0.5 ? floor(position) : ceil(position))];
}

// On average n even values stop short of each end by their range over n - 1.
Range bounded_range(Measured measured, double coverage) {
  const double low = quantile(measured, 1 - coverage), high = quantile(measured, coverage);
  const double room = (high - low) * (LIMIT_MARGIN / 2 + 2.0 / fmax(measured.count - 1, 1));
  return (Range){low - room, high + room};
}

// Takes the tail to fall exponentially. A share s of it then lies beyond -ln s times its scale, and
// the largest of n values is near ln n + 0.577 times that: few values are stretched to make up for
// it. A value twice as far out as the bulk predicts is a hard scatter or a wrong hit.
double tail_limit(Measured measured, double coverage) {
  const double reach = -log(fmax(1 - coverage, 1e-3));
  const double stretch = fmax(1, reach / (log(measured.count + 0.5) + 0.577));
  double limit = quantile(measured, coverage) * stretch;
  if (coverage < 1 && measured.count >= 10)
    limit = fmin(limit, 2 * quantile(measured, 0.9) * -log(1 - coverage) / log(10));
  return limit * (1 + LIMIT_MARGIN);
}
