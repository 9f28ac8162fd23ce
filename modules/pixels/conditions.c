#include "modules/pixels/conditions.h"

_Static_assert(sizeof(CablingFile) == 1497732 && sizeof(GainsFile) == 24052 &&
                   sizeof(SensorRecord) == 112 && sizeof(BeamSpotFile) == 44,
               "the structs must have no padding");

static const RfTableType bytes_type = {"bytes", "A binary file", COLUMNS(BYTE_COLUMNS)};

#define CONDITIONS(name) \
  { name, FILE_CONDITIONS, &bytes_type, .required = "byte", .binary = true }

const RfFileTable raw_file = {"raw", FILE_EVENTS, &words_type, .required = "word", .binary = true};
const RfFileTable feds_file = CONDITIONS("fedIds"), cabling_file = CONDITIONS("cablingMap"),
                  gains_file = CONDITIONS("gain"), sensors_file = CONDITIONS("cpefast"),
                  beam_spot_file = CONDITIONS("beamspot");

// `fixed` bytes, and `item` more for each that the uint32_t at `count_at` counts.
typedef struct {
  size_t fixed, count_at, item;
} Layout;

static const void *read_file(RfSetup *setup, const RfFileTable *table, Layout layout) {
  Bytes bytes;
  rf_setup_table(setup, table, AS(Bytes, &bytes));
  const size_t size = (size_t)bytes.rows.count;
  uint32_t count = 0;
  if (layout.item && size >= layout.fixed)
    memcpy(&count, bytes.byte + layout.count_at, sizeof count);
  const size_t due = layout.fixed + layout.item * count;
  if (size != due)
    rf_setup_reject_row(setup, table, -1,
                        "it has %s bytes, but its layout needs %s%s; is it cut short, or from "
                        "another program than pixeltrack-standalone?",
                        rf_count_text(setup->pool, (long long)size),
                        layout.item && size < layout.fixed ? "at least " : "",
                        rf_count_text(setup->pool, (long long)due));
  return bytes.byte;
}

// From `first` up to `end`, within a file.
static void check_reals(RfSetup *setup, const RfFileTable *table, const void *file,
                        const void *first, const void *end) {
  for (const char *at = first; at < (const char *)end; at += sizeof(float)) {
    float value;
    memcpy(&value, at, sizeof value);
    if (!isfinite(value))
      rf_setup_reject_row(setup, table, -1, "the real at byte %td is not finite",
                          at - (const char *)file);
  }
}

const FedsFile *read_feds(RfSetup *setup) {
  return read_file(setup, &feds_file, (Layout){sizeof(FedsFile), 0, sizeof(uint32_t)});
}

const CablingFile *read_cabling(RfSetup *setup) {
  const CablingFile *file = read_file(setup, &cabling_file, (Layout){.fixed = sizeof *file});
  if (file->n_skips != CABLING_ENTRIES)
    rf_setup_reject_row(setup, &cabling_file, -1, "the count at byte %zu is %u, and not %d",
                        offsetof(CablingFile, n_skips), file->n_skips, CABLING_ENTRIES);
  return file;
}

const GainsFile *read_gains(RfSetup *setup) {
  const GainsFile *file =
      read_file(setup, &gains_file, (Layout){sizeof *file, offsetof(GainsFile, n_bytes), 1});
  check_reals(setup, &gains_file, file, &file->coding, &file->coding.block_rows);
  return file;
}

const SensorsFile *read_sensors(RfSetup *setup) {
  const SensorsFile *file = read_file(setup, &sensors_file,
                                      (Layout){sizeof *file + sizeof(SensorsTail),
                                               offsetof(SensorsFile, count), sizeof(SensorRecord)});
  check_reals(setup, &sensors_file, file, file, &file->count);
  for (const SensorRecord *record = file->records; record < file->records + file->count; record++)
    check_reals(setup, &sensors_file, file, &record->shift_x, record + 1);
  return file;
}

const BeamSpotFile *read_beam_spot(RfSetup *setup) {
  const BeamSpotFile *file = read_file(setup, &beam_spot_file, (Layout){.fixed = sizeof *file});
  check_reals(setup, &beam_spot_file, file, file, file->ignored);
  return file;
}
