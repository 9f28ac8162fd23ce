// The read-out format of CMS's Phase-1 pixel detector, as CMSSW 11_2 decodes it. Chips report over
// links to boards (FEDs). A FED's buffer is 64-bit headers, 32-bit words, then 64-bit trailers.
#pragma once

#include "recoflow/portable.h"

enum { FIRST_FED = 1200, MAX_FEDS = 150, FED_LINKS = 48, LINK_CHIPS = 8 };
enum { CABLING_ENTRIES = MAX_FEDS * FED_LINKS * LINK_CHIPS };
// A module has two rows of eight chips.
enum { CHIP_ROWS = 80, CHIP_COLUMNS = 52, HALF_CHIPS = 8, MODULE_CHIPS = 2 * HALF_CHIPS };
enum { MODULE_ROWS = 2 * CHIP_ROWS, MODULE_COLUMNS = HALF_CHIPS * CHIP_COLUMNS };
enum { HEADER_MARKER = 5, TRAILER_MARKER = 10 };

// Those from 25 on are CMS's numbers of errors.
typedef enum {
  WORD_PADDING,
  WORD_PIXEL,
  WORD_MASKED,
  ERROR_INVALID_CHIP = 25,
  ERROR_GAP,
  ERROR_FILLER,
  ERROR_NEARLY_FULL,
  ERROR_TIME_OUT,
  ERROR_MODULE_TRAILER,
  ERROR_EVENT_NUMBER,
  ERROR_HEADER,
  ERROR_TRAILER,
  ERROR_LENGTH,
  ERROR_LINK,
  ERROR_CHIP,
  ERROR_ADDRESS,
  ERROR_CHECKSUM = 39,
  ERROR_OVERFLOW,
} WordKind;

// What is connected to one place on one link.
typedef struct ALIGNED(4) {
  int16_t module;        // -1 for nothing
  uint8_t chip;          // 0 to 7 read the high rows, and 8 to 15 the low ones
  bool masked : 1;       // so is an entry without a module
  bool is_innermost : 1; // that layer's chips write addresses in their own way
} Cable;

// Links and chips count from 1.
FORMULA int32_t cabling_entry(int32_t fed, int32_t link, int32_t chip) {
  return ((fed - FIRST_FED) * FED_LINKS + link - 1) * LINK_CHIPS + chip;
}

// Bits `low` to `high`, both included.
FORMULA int32_t bits_of(uint32_t word, int low, int high) {
  return (int32_t)(word >> low & ((2u << (high - low)) - 1));
}

typedef struct ALIGNED(8) {
  int16_t module; // -1 if it is not known
  uint16_t row, column;
  uint8_t adc, kind;
} DecodedWord;

// The link that an error word is about, or 0. A time-out names its channels by bits, which CMSSW
// adds up even if several are set.
FORMULA int32_t link_in_error(uint32_t word, int32_t type) {
  enum { TIMED_LINKS = 36 };
  if (type >= ERROR_GAP && type <= ERROR_NEARLY_FULL) return 0;
  if (type != ERROR_TIME_OUT) return bits_of(word, 26, 31);
  const int32_t block = bits_of(word, 8, 10);
  int32_t link = 9 * (block / 2) + 4 * (block % 2);
  for (int bit = 0; bit < 5; bit++) link += (bit + 1) * bits_of(word, bit, bit);
  return link <= TIMED_LINKS ? link : 0;
}

FORMULA DecodedWord error_word(const Cable *cabling, int32_t fed, uint32_t word, int32_t type) {
  const int32_t link = link_in_error(word, type);
  const bool overflow = type == ERROR_MODULE_TRAILER && bits_of(word, 8, 11) == 1;
  DecodedWord decoded = {-1, 0, 0, 0, (uint8_t)(overflow ? (int32_t)ERROR_OVERFLOW : type)};
  if (link >= 1 && link <= FED_LINKS) decoded.module = cabling[cabling_entry(fed, link, 1)].module;
  return decoded;
}

FORMULA DecodedWord pixel_word(Cable cable, uint32_t word) {
  const int32_t row = cable.is_innermost ? bits_of(word, 8, 14) : CHIP_ROWS - bits_of(word, 9, 15);
  const int32_t column =
      cable.is_innermost ? bits_of(word, 15, 20) : 2 * bits_of(word, 16, 20) + bits_of(word, 8, 8);
  const bool inside = row >= 0 && row < CHIP_ROWS && column < CHIP_COLUMNS;
  const bool high = cable.chip < HALF_CHIPS;
  const DecodedWord decoded = {
      cable.module, (uint16_t)(high ? MODULE_ROWS - 1 - row : row),
      (uint16_t)(high ? CHIP_COLUMNS * cable.chip + column
                      : CHIP_COLUMNS * (MODULE_CHIPS - cable.chip) - 1 - column),
      (uint8_t)word, (uint8_t)(inside ? WORD_PIXEL : ERROR_ADDRESS)};
  return decoded;
}

// The cabling has one entry more than CMS's, for the last chip of the last FED.
FORMULA DecodedWord decode_word(const Cable *cabling, int32_t fed, uint32_t word) {
  const int32_t link = bits_of(word, 26, 31), chip = bits_of(word, 21, 25);
  DecodedWord other = {-1, 0, 0, 0, WORD_PADDING};
  if (word == 0) return other;
  if (chip >= ERROR_INVALID_CHIP) return error_word(cabling, fed, word, chip);
  if (link == 0 || link > FED_LINKS) {
    other.kind = ERROR_LINK;
  } else if (chip == 0 || chip > LINK_CHIPS) {
    other.kind = ERROR_CHIP;
  } else {
    const Cable cable = cabling[cabling_entry(fed, link, chip)];
    if (!cable.masked) return pixel_word(cable, word);
    other.kind = WORD_MASKED;
  }
  return other;
}
