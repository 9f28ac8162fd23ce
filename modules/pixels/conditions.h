// The files of conditions that pixeltrack-standalone reads. They are dumps of its structs, little-
// endian, with no magic number and no version.
#pragma once

#include "kernels/pixels/calibration.h"
#include "kernels/pixels/cms_words.h"
#include "recoflow/module.h"

#define BYTE_COLUMNS(COLUMN) COLUMN(uint8_t, byte, "", "The file's content")
VIEW(Bytes, BYTE_COLUMNS);

extern const RfFileTable raw_file, feds_file, cabling_file, gains_file, sensors_file,
    beam_spot_file;

typedef struct {
  uint32_t count;
  uint32_t feds[];
} FedsFile;

typedef struct {
  uint32_t fed[CABLING_ENTRIES], link[CABLING_ENTRIES], place[CABLING_ENTRIES];
  uint32_t raw_id[CABLING_ENTRIES], chip[CABLING_ENTRIES], module[CABLING_ENTRIES];
  uint8_t bad[CABLING_ENTRIES];
  uint32_t n_used;
  uint8_t padding[124];
  uint32_t n_skips;
  uint8_t skip[CABLING_ENTRIES];
} CablingFile;

// A raw_id is CMS's identifier of a module. It says where the module is.
enum { NO_RAW_ID = 9999, RAW_ID_BARREL = 1, RAW_ID_DISK = 2, FIRST_AT_POSITIVE_Z = 5 };

enum { GAIN_MODULES = 2000 };

typedef struct {
  uint8_t ignored[8];
  struct {
    uint32_t begin, end;
    int32_t n_columns;
  } ranges[GAIN_MODULES];
  GainCoding coding;
  uint32_t n_bytes;
  uint8_t codes[];
} GainsFile;

typedef struct {
  uint8_t is_barrel, ignored[7];
  uint32_t raw_id;
  float shift_x, shift_y, width_x, width_y;
  Vector origin;
  float sigma_x[3], sigma_y[3]; // for several pixels, for one, and for a big one
  ModuleFrame frame;
  Vector normal;
} SensorRecord;

// A SensorsTail follows the records.
typedef struct {
  float barrel_thickness, disk_thickness, pitch_x, pitch_y;
  uint32_t count;
  SensorRecord records[];
} SensorsFile;

enum { CMS_LAYERS = 10 };

typedef struct {
  float average_geometry[890];
  uint32_t layer_starts[CMS_LAYERS + 1];
  uint8_t ignored[116];
} SensorsTail;

typedef struct {
  Vector position;
  float ignored[8];
} BeamSpotFile;

// Each refuses a file whose length does not fit its layout, or that has a real that is not finite.
const FedsFile *read_feds(RfSetup *setup);
const CablingFile *read_cabling(RfSetup *setup);
const GainsFile *read_gains(RfSetup *setup);
const SensorsFile *read_sensors(RfSetup *setup);
const BeamSpotFile *read_beam_spot(RfSetup *setup);

static inline const SensorsTail *tail_of(const SensorsFile *file) {
  return (const SensorsTail *)&file->records[file->count];
}
