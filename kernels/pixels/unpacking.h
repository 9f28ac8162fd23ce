// From read-out buffers to pixels and errors. A slot is one listed FED in one event.
#pragma once

#include "kernels/pixels/cms_words.h"
#include "recoflow/launch.h"
#include "recoflow/pixels.h"

#define UNPACKED_PIXEL_COLUMNS(COLUMN) ADDRESS_COLUMNS(COLUMN) ADC_COLUMN(COLUMN)
VIEW(UnpackedPixels, UNPACKED_PIXEL_COLUMNS);
VIEW(UnpackingErrors, UNPACKING_ERROR_COLUMNS);

enum { COUNT_WORDS, COUNT_UNCONNECTED, COUNT_ERRORS, COUNT_IGNORED, N_UNPACKING_COUNTS };

typedef struct {
  int32_t n_feds;
  const int32_t *fed_places; // in the list, by number from FIRST_FED; -1 if it is not listed
  const Cable *cabling;
  Buffers buffers;
  Words words;
  int64_t *counters;

  int32_t *chosen;                      // by slot: its buffer, or -1 as at first
  int32_t *pixel_starts, *error_starts; // by slot: counts, and then starts
  DecodedWord *decoded;                 // by word, as is the next
  int32_t *places;                      // among the pixels of its buffer

  UnpackedPixels pixels;
  UnpackingErrors errors; // without columns if nothing wants them
} UnpackingArgs;

KERNEL_SIGNATURE(choose_buffers, UnpackingArgs); // for each buffer
KERNEL_SIGNATURE(decode_buffers, UnpackingArgs); // for each slot
KERNEL_SIGNATURE(list_pixels, UnpackingArgs);    // likewise
