#include "kernels/tracking/fit.h"

STEP void fit_ntuplet(const FitArgs *args, int32_t ntuplet) {
  const int32_t n_fitted = hits_to_fit(args, ntuplet);
  if (n_fitted)
    fit_together(args, &ntuplet, n_fitted);
  else
    store_unfitted(args, ntuplet);
}

CUDA_KERNEL(fit_ntuplets, FitArgs, fit_ntuplet, 128, 1)
