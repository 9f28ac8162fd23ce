#include "kernels/calo/noise.h"

STEP void find_noise_in_slot(const NoiseArgs *args, int32_t slot) {
  const CaloSignals *signals = &args->readout.signals;
  const int32_t cell = slot % args->readout.n_cells;
  const int gain = signals->gain ? signals->gain[slot] : 0;
  signals->noise[slot] =
      noise_at_energy(&args->by_gain[cell * N_GAINS + gain], energy_in(&args->readout, slot),
                      args->pileup_model, args->luminosity);
}

ITEM_KERNEL(find_noise, NoiseArgs, find_noise_in_slot)
