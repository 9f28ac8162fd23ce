#include "kernels/calo/noise.h"

STEP void find_noise_in_slot(const NoiseArgs *args, int32_t slot) {
  const SignalTable *signals = &args->signals;
  const int32_t cell = slot % args->n_cells;
  const float energy = is_present(signals->energy[slot]) ? signals->energy[slot] : 0;
  const int gain = signals->gain ? signals->gain[slot] : 0;
  signals->noise[slot] = noise_at_energy(&args->by_gain[cell * N_GAINS + gain], energy,
                                         args->pileup_model, args->luminosity);
}

ITEM_KERNEL(find_noise, NoiseArgs, find_noise_in_slot)
