// Stores that go past the cache, and so need not first fetch what they overwrite. They suit a
// batch's results, which are larger than the cache and are next read by another thread.
#pragma once

#include <stdint.h>

#ifdef __x86_64__
#include <emmintrin.h>

static inline void stream_i32(int32_t *to, int32_t value) { _mm_stream_si32(to, value); }
static inline void stream_i64(int64_t *to, int64_t value) {
  _mm_stream_si64((long long *)to, value);
}
static inline void finish_streaming(void) { _mm_sfence(); } // before another thread reads them
#else
static inline void stream_i32(int32_t *to, int32_t value) { *to = value; }
static inline void stream_i64(int64_t *to, int64_t value) { *to = value; }
static inline void finish_streaming(void) {}
#endif
