#include "modules/pf/tables.h"

static const RfTableType cell_type = {
    .name = "cells", .meaning = "The cells of a calorimeter", COLUMNS(PF_CELL_COLUMNS)};

static const RfTableType threshold_type = {
    .name = "thresholds", .meaning = "Thresholds of single cells", COLUMNS(PF_THRESHOLD_COLUMNS)};

static const RfTableType hit_type = {
    .name = "rechits",
    .meaning = "Hits before the threshold, at most one in a cell, in any order",
    COLUMNS(PF_HIT_COLUMNS)};

const RfFileTable pf_cells_file = {.name = "cells",
                                   .kind = FILE_GEOMETRY,
                                   .type = &cell_type,
                                   .required = "cell detector depth x y z",
                                   .identifiers = "cell"};

const RfFileTable pf_thresholds_file = {.name = "thresholds",
                                        .kind = FILE_CONDITIONS,
                                        .type = &threshold_type,
                                        .required = "cell",
                                        .optional = true,
                                        .identifiers = "cell"};

const RfFileTable pf_hits_file = {.name = "rechits",
                                  .kind = FILE_EVENTS,
                                  .type = &hit_type,
                                  .required = "cell energy",
                                  .identifiers = "cell",
                                  .not_finite = "time"};

const RfTableType rf_pf_rechits_type = {
    .name = "pf_rechits",
    .meaning = "Calorimeter hits at or above their threshold",
    COLUMNS(PF_RECHIT_COLUMNS),
    .key = "cell",
    .internal = "neighbours topo_row place",
    .identified = "cell topo",
};

const RfTableType rf_pf_topos_type = {
    .name = "pf_topos",
    .meaning = "Topo clusters: connected groups of rechits, with or without a seed",
    COLUMNS(PF_TOPO_COLUMNS),
    .key = "topo",
    .internal = "first_seed first_sharer",
    .identified = "topo",
};

const RfTableType rf_pf_seeds_type = {
    .name = "pf_seeds",
    .meaning = "The rechits that start a cluster, by rising cell",
    COLUMNS(PF_SEED_COLUMNS),
    .row_name = "cluster",
    .internal = "rechit",
    .identified = "cell",
};

const RfTableType rf_pf_clusters_type = {
    .name = "pf_clusters",
    .meaning = "Particle-flow clusters, by rising seed cell",
    COLUMNS(PF_CLUSTER_COLUMNS),
    .row_name = "cluster",
    .internal = "first_fraction",
    .identified = "seed_cell topo",
};

const RfTableType rf_pf_fractions_type = {
    .name = "pf_fractions",
    .meaning = "The shares that particle-flow clusters have of rechits",
    COLUMNS(PF_FRACTION_COLUMNS),
    .key = "cluster cell",
    .internal = "rechit",
    .identified = "cell",
};

const RfTableType rf_pf_multi_depth_type = {
    .name = "pf_multi_depth",
    .meaning = "Particle-flow clusters joined across depths",
    COLUMNS(PF_MULTI_DEPTH_COLUMNS),
    .key = "multi_depth",
    .identified = "seed_cell",
};
