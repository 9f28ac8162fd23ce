#include "kernels/tracking/fit.h"

STEP void spell_out_fit(const FitArgs *args, int32_t row) {
  const FittedNtuplets *table = &args->fitted;
  const TrackFit fit = fit_of(table->fit, args->ntuplets.early_duplicate, row);
  const FitColumns columns = columns_of_fit(&fit);
  FIT_COLUMNS(STORE_FIT_COLUMN)
}

ITEM_KERNEL(spell_out_fits, FitArgs, spell_out_fit)
