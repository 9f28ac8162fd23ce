// Joins the clusters that the user brings with the energies of their cells.
#include "modules/calo/clusters.h"
#include "modules/calo/members.h"

enum { CELLS_IN, SIGNALS_IN, CLUSTERS_IN, MEMBERS_IN };

typedef struct {
  const CaloGeometry *geometry;
} KinematicsState;

static void prepare(RfSetup *setup) {
  const CaloGeometry *geometry = geometry_above(setup);
  const RfSetup *members = rf_setup_upstream(setup, &members_module);
  if (members && ((const MembersState *)members->state)->n_cells != geometry->readout.n_cells)
    rf_setup_reject(setup, NULL, "its cells and its clusters were given different geometries");
  ((KinematicsState *)setup->state)->geometry = geometry;
}

static void run(RfWork *work) {
  const KinematicsState *state = work->state;
  CaloClusters given;
  rf_work_input(work, CLUSTERS_IN, &given);
  AdoptArgs args = {.events = {.readout = readout_of(work, state->geometry, SIGNALS_IN),
                               .clusters = {.rows = given.rows,
                                            .cluster = given.cluster,
                                            .n_cells = given.n_cells,
                                            .first_member = given.first_member}},
                    .given_seed_cell = given.seed_cell};
  rf_work_output(work, CLUSTERS, &args.events.clusters);
  rf_work_annotate(work, MEMBERS, &args.events.members);
  adopt_clusters(work->on, given.rows.count, &args);
}

const RfModule kinematics_module = {
    .name = "kinematics",
    .summary = "Gives the clusters of a `members` node their energy and direction",
    .inputs =
        (const RfInput[]){
            [CELLS_IN] = {"cells", .type = &calo_readout_type},
            [SIGNALS_IN] = {"signals", &calo_signals_type, SIGNAL_COLUMN_NAMES, .carried = true},
            [CLUSTERS_IN] = {"clusters", &calo_clusters_type, GIVEN_COLUMN_NAMES},
            [MEMBERS_IN] = {"members", &calo_cells_type, "*"},
            {0}},
    .outputs = (const RfOutput[]){{&calo_clusters_type, .columns = CLUSTER_COLUMN_NAMES},
                                  {&calo_cells_type, .annotates = true},
                                  {0}},
    .state_size = sizeof(KinematicsState),
    .prepare = prepare,
    .run = run,
};
