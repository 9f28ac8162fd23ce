// The front end of the tracking chain, for modules and kernels that join it: the modules' pixel
// grids, and the tables from read-out buffers to clusters. Lengths are in cm, charges in electrons.
#pragma once

#include "recoflow/tracking.h"

// The errors of a hit of several pixels, of one, of one big pixel, and at the sensor's edge.
enum { SIGMA_MULTI, SIGMA_SINGLE, SIGMA_BIG, SIGMA_EDGE, N_SIGMAS };

// Rows count along a module's x axis, and columns along its y axis.
typedef struct {
  int32_t count;   // of pixels
  int32_t pitches; // the sensor's length, to which a big pixel adds two
  int32_t chip;    // if not 0, the pixels at the borders of chips of this size are big
  bool big_ends;   // those at the sensor's two ends too
  float pitch, half;
  float shift, width; // by which the charge's drift moves and widens a cluster
  float origin;       // the detector's, in the module's frame
  float sigma[N_SIGMAS];
} PixelAxis;

enum { MAX_PIXELS_ON_AXIS = UINT16_MAX };

// In pitches from the sensor's low end.
typedef struct {
  int32_t low, high;
} PixelBorders;

FORMULA PixelBorders borders_of(const PixelAxis *axis, int32_t pixel) {
  PixelBorders borders = {pixel, pixel + 1};
  if (!axis->chip) return borders;
  const int32_t chips = pixel / axis->chip, within = pixel % axis->chip;
  const int32_t plain_ends = !axis->big_ends;
  borders.low += 2 * chips + (within > 0) - plain_ends * (pixel > 0);
  borders.high +=
      2 * chips + 1 + (within == axis->chip - 1) - plain_ends * (1 + (pixel == axis->count - 1));
  return borders;
}

typedef struct {
  PixelAxis x, y;
  float thickness, origin_z;
  int32_t layer;
} PixelModule;

// A constant of the sources `raw` and `pixels`, from prepare() on, for kernels.
typedef struct {
  int32_t n_layers, n_modules;
  // By `sensor`.
  const PixelModule *modules;
  const ModuleFrame *frames;
  const int64_t *identifiers;
  const int32_t *numbers;     // as `modules_per_ladder` counts them
  const PixelModule *on_host; // not for kernels
  Vector beam_spot;
} PixelGeometry;

// The charges in a cluster's first and last row, or column.
typedef struct ALIGNED(16) {
  int64_t first, last;
} EndCharges;

// clang-format off

#define BUFFER_COLUMNS(COLUMN) \
  COLUMN(uint32_t, fed, "", "The number of the read-out board (FED) that wrote it") \
  COLUMN(uint32_t, length, "byte", "Its size") \
  COLUMN(int32_t, first_word, "", "Its first row in the words")

#define WORD_COLUMNS(COLUMN) COLUMN(uint32_t, word, "", "Four bytes, the first being the lowest")

#define UNPACKING_ERROR_COLUMNS(COLUMN) \
  COLUMN(int32_t, fed, "", "The read-out board") \
  COLUMN(uint8_t, type, "", "CMS's number for this kind of error") \
  COLUMN(uint32_t, word, "", "The word; 0 for an error of the whole buffer") \
  COLUMN(int32_t, module, "", "The module, where that is known")

#define ON_MODULE_COLUMNS(COLUMN) \
  COLUMN(int16_t, layer, "", "Its layer's position in `layers`") \
  COLUMN(int64_t, module, "", "Its module's identifier") \
  COLUMN(int32_t, sensor, "", "Its module's position in the geometry; -1 if it has none")

#define ADDRESS_COLUMNS(COLUMN) \
  ON_MODULE_COLUMNS(COLUMN) \
  COLUMN(uint16_t, row, "", "Its place along the module's x axis") \
  COLUMN(uint16_t, column, "", "Its place along the module's y axis")

#define ADC_COLUMN(COLUMN) COLUMN(uint8_t, adc, "", "Its charge as the chip counted it")
#define PIXEL_CHARGE_COLUMN(COLUMN) \
  COLUMN(int32_t, charge, "e", "Its charge, unless it is dead, noisy or in no listed layer")
#define PIXEL_PARTICLE_COLUMN(COLUMN) \
  COLUMN(int64_t, particle, "", "The identifier of the true particle; -1 for noise")
#define MEMBERSHIP_COLUMNS(COLUMN) \
  COLUMN(int32_t, cluster, "", "Its cluster, unless it is masked") \
  COLUMN(int32_t, hit, "", "That cluster's hit, if it has one")

#define PIXEL_COLUMNS(COLUMN) \
  ADDRESS_COLUMNS(COLUMN) ADC_COLUMN(COLUMN) PIXEL_CHARGE_COLUMN(COLUMN) \
  PIXEL_PARTICLE_COLUMN(COLUMN) MEMBERSHIP_COLUMNS(COLUMN)

// Sorted by layer, then by module, then by their first pixels.
#define PIXEL_CLUSTER_COLUMNS(COLUMN) \
  ON_MODULE_COLUMNS(COLUMN) \
  COLUMN(int32_t, n_pixels, "", "Its number of pixels") \
  COLUMN(int64_t, charge, "e", "The sum of their charges") \
  COLUMN(uint16_t, first_row, "", "Their lowest row") \
  COLUMN(uint16_t, last_row, "", "Their highest row") \
  COLUMN(uint16_t, first_column, "", "Their lowest column") \
  COLUMN(uint16_t, last_column, "", "Their highest column") \
  COLUMN(int32_t, hit, "", "Its hit, if it passed the charge cut") \
  COLUMN(EndCharges, row_ends, "e", "The charges in those two rows") \
  COLUMN(EndCharges, column_ends, "e", "The charges in those two columns") \
  COLUMN(int32_t, hit_row, "", "That hit's row in the hits, or -1") \
  COLUMN(int32_t, first_member, "", "Its first row in the members")

// In no fixed order within a cluster.
#define CLUSTER_MEMBER_COLUMNS(COLUMN) COLUMN(int32_t, pixel_row, "", "A row of the pixels")

// clang-format on

VIEW(Buffers, BUFFER_COLUMNS);
VIEW(Words, WORD_COLUMNS);
VIEW(PixelClusters, PIXEL_CLUSTER_COLUMNS);
VIEW(ClusterMembers, CLUSTER_MEMBER_COLUMNS);

#ifndef __CUDACC__

static const RfTableType buffers_type = {"buffers", "Read-out buffers, in the order of the input",
                                         COLUMNS(BUFFER_COLUMNS), .row_name = "buffer",
                                         .internal = "first_word"};

static const RfTableType words_type = {"words", "A raw event, as it is in raw.bin",
                                       COLUMNS(WORD_COLUMNS), .row_name = "position"};

static const RfTableType unpacking_errors_type = {
    "unpacking_errors", "Faults in the buffers, and those that the detector reported",
    COLUMNS(UNPACKING_ERROR_COLUMNS), .row_name = "error", .nullable = "module"};

static const RfTableType pixels_type = {"pixels",
                                        "Fired pixels, in the order of the input",
                                        COLUMNS(PIXEL_COLUMNS),
                                        .row_name = "pixel",
                                        .nullable = "layer module charge cluster hit",
                                        .internal = "sensor"};

static const RfTableType pixel_clusters_type = {
    "pixel_clusters",
    "Sets of pixels that touch",
    COLUMNS(PIXEL_CLUSTER_COLUMNS),
    .row_name = "cluster",
    .nullable = "hit",
    .internal = "sensor row_ends column_ends hit_row first_member"};

static const RfTableType pixel_members_type = {"pixel_members", "The pixels of each cluster",
                                               COLUMNS(CLUSTER_MEMBER_COLUMNS), .internal = "*"};

#endif
