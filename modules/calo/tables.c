// The catalogues of the calorimeter chain.
#include "recoflow/calo.h"

const RfTableType rf_calo_readout_type = {
    .name = "calo_readout",
    .meaning = "The calorimeter cells that an event lists",
    COLUMNS(CALO_READOUT_COLUMNS),
    .key = "cell",
    .identified = "cell",
};

const RfTableType rf_calo_signals_type = {
    .name = "calo_signals",
    .meaning = "The same, laid out for look-up by cell",
    COLUMNS(CALO_SIGNAL_COLUMNS),
    .internal = "*",
};

static const RfColumn cluster_columns[] = {CALO_CLUSTER_COLUMNS(COLUMN_ROW)
#define KINEMATIC(Type, name, unit, meaning, formula) COLUMN_ROW(Type, name, unit, meaning)
#define MOMENT KINEMATIC
#include "kernels/calo/moments.def"
};

_Static_assert(COUNT_OF(cluster_columns) <= MAX_COLUMNS, "too many moments for one table");

const RfTableType rf_calo_clusters_type = {
    .name = "calo_clusters",
    .meaning = "Topological clusters of calorimeter cells",
    .columns = cluster_columns,
    .n_columns = COUNT_OF(cluster_columns),
    .key = "cluster",
    .internal = "first_member",
    .identified = "seed_cell",
};

const RfTableType rf_calo_cells_type = {
    .name = "calo_cells",
    .meaning = "The cells of those clusters; a shared cell has a row for each",
    COLUMNS(CALO_MEMBER_COLUMNS),
    .key = "cluster cell",
    .internal = "owned slot cluster_row",
    .identified = "cell",
};

const RfTableType rf_calo_samplings_type = {
    .name = "calo_samplings",
    .meaning = "The part of a cluster in each sampling where it has cells",
    COLUMNS(CALO_SAMPLING_COLUMNS),
    .key = "cluster sampling",
};
