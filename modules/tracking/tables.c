// The types of the tracking tables, and helpers for those that index another.
#include "modules/tracking/tables.h"

const RfTableType hits_type = {"hits", "Pixel hits", COLUMNS(HIT_COLUMNS), .key = "hit",
                               .internal = "sensor event_row"};

const RfTableType particles_type = {"particles", "True particles", COLUMNS(PARTICLE_COLUMNS),
                                    .key = "particle"};

const RfTableType truth_type = {"truth", "The particle that made each hit", COLUMNS(TRUTH_COLUMNS),
                                .key = "hit_id"};

const RfTableType true_vertices_type = {"true_vertices", "True collisions",
                                        COLUMNS(TRUE_VERTEX_COLUMNS), .key = "vertex"};

const RfTableType binned_hits_type = {"binned_hits", "Each layer's hits by azimuth",
                                      COLUMNS(BINNED_HIT_COLUMNS), .key = "hit",
                                      .internal = "hit_row searched point"};

const RfTableType doublets_type = {"doublets", "Two hits that may lie on one track",
                                   COLUMNS(DOUBLET_COLUMNS), .key = "pair inner outer",
                                   .internal = "ends outer_point"};

const RfTableType linked_doublets_type = {
    "linked_doublets", "Doublets that continue another, or that another continues",
    COLUMNS(LINKED_DOUBLET_COLUMNS), .key = "pair inner outer",
    .internal = "inner_row outer_row first_link fishbone_row"};

const RfTableType ntuplets_type = {"ntuplets", "Track candidates: every path of linked doublets",
                                   COLUMNS(NTUPLET_COLUMNS), .row_name = "track",
                                   .internal = "first_hit failed_cut event_row fit"};

const RfTableType ntuplet_hits_type = {"ntuplet_hits", "The hits of each ntuplet",
                                       COLUMNS(PATH_HIT_COLUMNS), .key = "track position",
                                       .internal = "hit_row doublet_row"};

const RfTableType tracks_type = {
    "tracks",       "Fitted and selected tracks", COLUMNS(TRACK_COLUMNS),
    .key = "track", .nullable = "vertex",         .internal = "first_hit var_zip"};

const RfTableType track_hits_type = {"track_hits", "The hits of each track",
                                     COLUMNS(PATH_HIT_COLUMNS), .key = "track position",
                                     .internal = "hit_row doublet_row"};

const RfTableType vertices_type = {"vertices", "Collision points, by falling sum_pt2",
                                   COLUMNS(VERTEX_COLUMNS), .row_name = "vertex"};

#define INDEX(name, meaning, LIST) \
  { name, meaning, COLUMNS(LIST), .internal = "*" }

const RfTableType links_type =
    INDEX("links", "The doublets that continue each doublet", DOUBLET_LIST_COLUMNS);
const RfTableType arrivals_type =
    INDEX("arrivals", "The linked doublets that end on each hit", DOUBLET_LIST_COLUMNS);
const RfTableType layer_starts_type =
    INDEX("layer_starts", "Each layer's first hit", START_COLUMNS);
const RfTableType bin_starts_type = INDEX("bin_starts", "Each bin's first hit", START_COLUMNS);
const RfTableType doublet_starts_type =
    INDEX("doublet_starts", "Each hit's first doublet", START_COLUMNS);
const RfTableType arrival_starts_type =
    INDEX("arrival_starts", "Each hit's first arrival", START_COLUMNS);

const int32_t *input_starts(RfWork *work, int input) {
  Starts starts;
  rf_work_input(work, input, &starts);
  return starts.start;
}

void output_starts(RfWork *work, int output, int32_t *starts, int32_t n_groups) {
  Starts table = {{n_groups + 1, work->n_events, NULL}, starts};
  rf_work_output(work, output, &table);
}

Rows grouped_rows(RfWork *work, int32_t count, OffsetsArgs groups) {
  groups.offsets = KEEP(work, int32_t, work->n_events + 1);
  find_offsets(work->on, work->n_events + 1, &groups);
  return (Rows){count, work->n_events, groups.offsets};
}
