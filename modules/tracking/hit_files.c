// The tables that the hits source looks for in a data set.
#include "modules/tracking/hit_files.h"

static const RfTableType hit_file_type = {"hits", "Pixel hits, in any order",
                                          COLUMNS(HIT_FILE_COLUMNS)};
static const RfTableType module_file_type = {"modules", "Sensor modules",
                                             COLUMNS(MODULE_FILE_COLUMNS)};

static const RfTableType particle_file_type = {"particles", "True particles",
                                               COLUMNS(PARTICLE_FILE_COLUMNS)};

const RfFileTable hits_file = {"hits", FILE_EVENTS, &hit_file_type, .row_column = "input_row",
                               .identifiers = "module hit_id particle"};

const RfFileTable modules_file = {"modules",
                                  FILE_GEOMETRY,
                                  &module_file_type,
                                  .required = "module",
                                  .identifiers = "module",
                                  .optional = true};

const RfFileTable truth_file = {"truth",
                                FILE_EVENTS,
                                &truth_type,
                                .required = "hit_id particle",
                                .identifiers = "hit_id particle",
                                .optional = true};

const RfFileTable particles_file = {"particles",
                                    FILE_EVENTS,
                                    &particle_file_type,
                                    .required = "particle",
                                    .identifiers = "particle",
                                    .optional = true,
                                    .not_finite = "eta"};

const RfFileTable true_vertices_file = {"true_vertices",     FILE_EVENTS,
                                        &true_vertices_type, .required = "vertex z",
                                        .optional = true,    .file = "vertices"};

static const RfTableType field_type = {"field", "The magnetic field, for the node `tracker`",
                                       COLUMNS(FIELD_FILE_COLUMNS)};
static const RfTableType acts_field_type = {"acts_field", "The same as ACTS reads it",
                                            COLUMNS(ACTS_FIELD_COLUMNS)};

const RfFileTable field_file = {"field", FILE_CONDITIONS, &field_type, .required = "r z br bz",
                                .optional = true};

const RfFileTable acts_field_file = {"acts_field",     FILE_CONDITIONS,
                                     &acts_field_type, .required = "r z br bz",
                                     .optional = true, .file = "field.txt"};

void reject_hit(RfLoad *load, Rows rows, int32_t row, const char *cause) {
  const int32_t event = event_of(rows, row);
  rf_load_reject(load, &hits_file, event, row - rows.offsets[event], "%s", cause);
}

const char *identifier_text(RfPool *pool, int64_t identifier) {
  if (identifier >= INT32_MIN) return rf_text(pool, "%lld", (long long)identifier);
  return rf_text(pool, "%llu (or %lld)", (unsigned long long)identifier, (long long)identifier);
}
