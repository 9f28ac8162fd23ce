#include "kernels/calo/signals.h"

STEP void place_cell(const SignalArgs *args, int32_t row) {
  const ReadoutTable *listed = &args->listed;
  const SignalTable *signals = &args->signals;
  const int32_t place = event_of(listed->rows, row) * args->n_cells + listed->cell[row];
  const int32_t slot = args->first_slot + place, gain = listed->gain ? listed->gain[row] : 0;
  // This NaN is not that of an unlisted cell, so a second listing shows.
  const int32_t energy = (int32_t)float_bits(gain == N_GAINS ? NAN : listed->energy[row]);
  if (atomic_swap_if_i32((int32_t *)signals->energy + slot, -1, energy) != -1 || gain > N_GAINS)
    atomic_min_i32(args->first_bad, row);
  if (listed->time) args->times[place] = listed->time[row];
  if (listed->quality) args->qualities[place] = listed->quality[row];
  if (gain == N_GAINS) return;
  if (listed->gain) signals->gain[slot] = (uint8_t)gain;
  if (listed->provenance) signals->provenance[slot] = listed->provenance[row];
}

ITEM_KERNEL(place_cells, SignalArgs, place_cell)

// The place among `times` of a word's lowest slot, which may belong to an earlier event.
STEP int32_t place_of_word(const SignalArgs *args, int32_t word) {
  return 32 * word - args->first_slot % 32;
}

STEP uint32_t pulses_among(const SignalArgs *args, int32_t first, int32_t count) {
  uint32_t bits = 0;
  if (args->times)
    VECTOR_LOOP for (int32_t i = 0; i < count; i++) bits |= (uint32_t)(args->times[first + i] != 0)
                                                            << i;
  if (args->qualities)
    VECTOR_LOOP for (int32_t i = 0; i < count; i++) bits |=
        (uint32_t)(args->qualities[first + i] != 0) << i;
  return bits;
}

STEP void find_pulses_of_word(const SignalArgs *args, int32_t word) {
  const int32_t lowest = place_of_word(args, word), first = max_i32(lowest, 0);
  const int32_t count = min_i32(lowest + 32, args->end_slot - args->first_slot) - first;
  // A known length lets the compiler use vectors.
  const uint32_t bits = count == 32 ? pulses_among(args, first, 32)
                                    : pulses_among(args, first, count) << (first - lowest);
  args->pulse_bits[word] = bits;
  args->pulse_starts[word] = count_bits(bits);
}

ITEM_KERNEL(find_pulses, SignalArgs, find_pulses_of_word)

STEP void list_pulses_of_word(const SignalArgs *args, int32_t word) {
  const SignalTable *signals = &args->signals;
  const int32_t lowest = place_of_word(args, word);
  PulseIndex *index = &signals->pulse_index[args->first_slot / 32 + word];
  int32_t pulse = args->pulse_starts[word];
  uint32_t bits = args->pulse_bits[word];
  if (lowest >= 0) index->first = args->earlier_pulses + pulse;
  index->present = lowest >= 0 ? bits : index->present | bits;
  for (; bits; bits &= bits - 1, pulse++) {
    const int32_t place = lowest + lowest_bit(bits);
    signals->time[pulse] = args->times ? args->times[place] : 0;
    signals->quality[pulse] = args->qualities ? args->qualities[place] : 0;
  }
}

ITEM_KERNEL(list_pulses, SignalArgs, list_pulses_of_word)
