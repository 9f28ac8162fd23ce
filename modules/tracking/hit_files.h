// The files of a pixel data set, and the parameters that say how to read them.
#pragma once

#include "recoflow/module.h"
#include "recoflow/tracking.h"

// clang-format off

// x, y, z may be left out if x_local, y_local, module and the modules' frames are there. The layer
// comes from volume_id and layer_id if `layers` gives those, else from `layer`, else from `module`.
#define HIT_FILE_COLUMNS(COLUMN) \
  COLUMN(float, x, "cm", "Position") \
  COLUMN(float, y, "cm", "Position") \
  COLUMN(float, z, "cm", "Position along the beam") \
  COLUMN(int32_t, layer, "", "The layer's position in `layers`") \
  COLUMN(int32_t, volume_id, "", "Matched against the field of this name in `layers`") \
  COLUMN(int32_t, layer_id, "", "Matched against the field of this name in `layers`") \
  COLUMN(int64_t, module, "", "The module's identifier") \
  COLUMN(int16_t, iphi, "pi/32768", "Azimuth") \
  COLUMN(float, x_local, "cm", "Position on the module") \
  COLUMN(float, y_local, "cm", "Position on the module") \
  COLUMN(float, var_x, "cm^2", "Variance of x_local") \
  COLUMN(float, var_y, "cm^2", "Variance of y_local") \
  COLUMN(int16_t, size_x, "pixel/8", "Cluster length; negative at the module's edge") \
  COLUMN(int16_t, size_y, "pixel/8", "Cluster length; negative at the module's edge") \
  COLUMN(int32_t, charge, "e", "Cluster charge") \
  COLUMN(uint8_t, status, "", "Status bits") \
  COLUMN(uint32_t, charge_and_status, "", "Both in one word: the charge in bits 0 to 23") \
  COLUMN(int64_t, hit_id, "", "The hit's identifier, for the table `truth`") \
  COLUMN(int64_t, particle, "", "The identifier of the true particle") \
  COLUMN(int32_t, input_row, "", "The row within the event in the file")

// As the table `particles`, but with a charge as generators write it.
#define PARTICLE_FILE_COLUMNS(COLUMN) \
  PARTICLE_COLUMNS_WITH(float, COLUMN) \
  COLUMN(int32_t, pdg, "", "Its PDG number, which gives the charge if that is missing")

// The centre and axes are needed only for local positions and for tilted modules' errors.
#define MODULE_FILE_COLUMNS(COLUMN) \
  COLUMN(int64_t, module, "", "Its identifier: within the layer if layers have identifiers") \
  COLUMN(int32_t, layer, "", "The layer's position in `layers`") \
  COLUMN(int32_t, volume_id, "", "Matched against the field of this name in `layers`") \
  COLUMN(int32_t, layer_id, "", "Matched against the field of this name in `layers`") \
  COLUMN(float, x, "cm", "Centre, in the detector's frame") \
  COLUMN(float, y, "cm", "Centre, in the detector's frame") \
  COLUMN(float, z, "cm", "Centre, in the detector's frame") \
  COLUMN(float, r_xx, "", "Global x of the local x axis") \
  COLUMN(float, r_xy, "", "Global y of the local x axis") \
  COLUMN(float, r_xz, "", "Global z of the local x axis") \
  COLUMN(float, r_yx, "", "Global x of the local y axis") \
  COLUMN(float, r_yy, "", "Global y of the local y axis") \
  COLUMN(float, r_yz, "", "Global z of the local y axis")

// A row for each point of an even grid, in any order.
#define FIELD_FILE_COLUMNS(COLUMN) \
  COLUMN(float, r, "cm", "Distance from the field's axis") \
  COLUMN(float, z, "cm", "Position along it") \
  COLUMN(float, br, "T", "The field away from the axis") \
  COLUMN(float, bz, "T", "The field along it")

// The same as ACTS has it.
#define ACTS_FIELD_COLUMNS(COLUMN) \
  COLUMN(float, r, "mm", "The first number of a line; the file needs no header") \
  COLUMN(float, z, "mm", "The second") \
  COLUMN(float, br, "T", "The third") \
  COLUMN(float, bz, "T", "The fourth")

// clang-format on

VIEW(HitFile, HIT_FILE_COLUMNS);
VIEW(ModuleFile, MODULE_FILE_COLUMNS);
VIEW(FieldFile, FIELD_FILE_COLUMNS);
VIEW(Truth, TRUTH_COLUMNS);
VIEW(ParticleFile, PARTICLE_FILE_COLUMNS);
VIEW(Particles, PARTICLE_COLUMNS);
VIEW(TrueVertices, TRUE_VERTEX_COLUMNS);

// Only hits are required.
extern const RfFileTable hits_file, modules_file, truth_file, particles_file, true_vertices_file;
extern const RfFileTable field_file, acts_field_file; // only the node `tracker` reads these

// `row` counts through the batch.
_Noreturn void reject_hit(RfLoad *load, Rows rows, int32_t row, const char *cause);

// For messages. A file may have given a negative one as an unsigned number with the same bits.
const char *identifier_text(RfPool *pool, int64_t identifier);

typedef struct {
  RfRecords layers;      // of Layer
  RfFloats beam_spot;    // three floats
  bool relative_to_beam; // the files' hits and truth already have the beam spot subtracted
  bool keep_order;
  float doubtful_radius;
} HitsParams;
