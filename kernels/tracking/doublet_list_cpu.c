// Turns the bits of each run into doublets.
#include "kernels/tracking/doublets.h"

#ifdef AVX2_VARIANT

// For each byte, the positions of its set bits, one to a byte.
#define PLACE(byte, bit) \
  ((uint64_t)((byte) >> (bit)&1) * (bit) << 8 * __builtin_popcount((byte) & ((1 << (bit)) - 1)))
#define OF_1(b) \
  PLACE(b, 1) | PLACE(b, 2) | PLACE(b, 3) | PLACE(b, 4) | PLACE(b, 5) | PLACE(b, 6) | PLACE(b, 7)
#define OF_4(b) OF_1(b), OF_1((b) + 1), OF_1((b) + 2), OF_1((b) + 3)
#define OF_16(b) OF_4(b), OF_4((b) + 4), OF_4((b) + 8), OF_4((b) + 12)
#define OF_64(b) OF_16(b), OF_16((b) + 16), OF_16((b) + 32), OF_16((b) + 48)
static const uint64_t set_bits[256] = {OF_64(0), OF_64(64), OF_64(128), OF_64(192)};

// Writes eight doublets at a time. Those too many are overwritten by the next, or are padding.
INLINE_STEP void list_run(const DoubletArgs *args, CandidateRun run, int64_t doublet,
                          bool with_points) {
  const __m256i inner = _mm256_set1_epi32(run.inner);
  int64_t first = run.first_outer;
  for (int step = 0; step < MATCH_RUN / MATCH_STEP; step++) {
    const __m256i chosen =
        _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&set_bits[(uint8_t)run.matches]));
    UNROLL for (int field = 0; field < 2; field++) { // r and z
      if (!with_points) break;
      const __m256 all = _mm256_loadu_ps(
          FIELD_OF(const float, args->binned.searched, args->binned.rows.count, field) + first);
      _mm256_storeu_ps(
          FIELD_OF(float, args->doublets.outer_point, args->doublets.rows.count, field) + doublet,
          _mm256_permutevar8x32_ps(all, chosen));
    }
    const __m256i outer = _mm256_permute4x64_epi64(
        _mm256_add_epi32(chosen, _mm256_set1_epi32((int32_t)first)), _MM_SHUFFLE(3, 1, 2, 0));
    __m256i *ends = (__m256i *)(args->doublets.ends + doublet);
    _mm256_storeu_si256(ends, _mm256_unpacklo_epi32(inner, outer));
    _mm256_storeu_si256(ends + 1, _mm256_unpackhi_epi32(inner, outer));
    doublet += count_bits((uint8_t)run.matches);
    first += MATCH_STEP;
    run.matches >>= MATCH_STEP;
    if (with_points && !run.matches) break; // no points lie beyond the padding
  }
}

#else

INLINE_STEP void list_run(const DoubletArgs *args, CandidateRun run, int64_t doublet,
                          bool with_points) {
  FOR_BITS (bit, run.matches)
    put_doublet(args, doublet++, run.inner, run.first_outer + bit, with_points);
}

#endif

static KERNEL_SIGNATURE(list_in_order, DoubletArgs) {
  (void)on;
  const DoubletArgs copy = *args;
  for (int32_t run = 0; run < count; run++)
    if (may_continue(&copy, copy.runs[run].inner))
      list_run(&copy, copy.runs[run], copy.first_doublets[run], true);
    else
      list_run(&copy, copy.runs[run], copy.first_doublets[run], false);
  pad_doublets(args);
  int64_t continuations = 0;
  for (int32_t i = 0; args->counts_continuations && i < args->doublets.rows.count; i++)
    continuations += doublets_from(args, args->doublets.ends[i].outer);
  *args->continuations = continuations;
}

DRIVER_KERNEL(list_doublets, DoubletArgs, list_in_order)
