// Joins the clusters that the user brings with the energies of their cells.
#include "modules/calo/clusters.h"

enum { CELLS_IN, SIGNALS_IN, CLUSTERS_IN, MEMBERS_IN };

typedef struct {
  const CaloGeometry *geometry;
} KinematicsState;

static bool numbers_alike(const CaloNumbering *given, const RfIdentifiers *own) {
  if (given->n_cells != own->count || !given->identifiers != !own->values) return false;
  return !own->values ||
         !memcmp(given->identifiers, own->values, (size_t)own->count * sizeof *own->values);
}

static void prepare(RfSetup *setup) {
  const CaloGeometry *geometry = NEED_CONSTANT(setup, CaloGeometry);
  const CaloNumbering *given = FIND_CONSTANT(setup, CaloNumbering);
  if (given && !numbers_alike(given, NEED_CONSTANT(setup, RfIdentifiers)))
    rf_setup_reject(setup, NULL, "its cells and its clusters were given different geometries");
  ((KinematicsState *)setup->state)->geometry = geometry;
}

static void run(RfWork *work) {
  const KinematicsState *state = work->state;
  ClusterRanges given;
  rf_work_input(work, CLUSTERS_IN, AS(ClusterRanges, &given));
  AdoptArgs args = {
      .events = {.readout = readout_of(work, state->geometry, SIGNALS_IN), .clusters = given},
      .adopted = {.rows = given.rows,
                  .cluster = given.cluster,
                  .n_cells = given.n_cells,
                  .first_member = given.first_member}};
  rf_work_input(work, MEMBERS_IN, AS(ClusterMembers, &args.events.members));
  rf_work_output(work, CLUSTERS, AS(CaloClusters, &args.adopted));
  adopt_clusters(work->on, given.rows.count, &args);
  blank_directions(work, &args.events.readout, &args.adopted);
}

const RfModule kinematics_module = {
    .name = "kinematics",
    .summary = "Gives the clusters of a `members` node their energy and direction",
    .inputs =
        (const RfInput[]){
            [CELLS_IN] = {"cells", .type = &rf_calo_readout_type},
            [SIGNALS_IN] = {"signals", CALO_SIGNALS_INPUT},
            [CLUSTERS_IN] = {"clusters", &rf_calo_clusters_type, VIEW_OF(ClusterRanges)},
            [MEMBERS_IN] = {"members", &rf_calo_cells_type, VIEW_OF(ClusterMembers)},
            {0}},
    .outputs = (const RfOutput[]){{&rf_calo_clusters_type, VIEW_OF(CaloClusters)},
                                  {&rf_calo_cells_type, .annotates = true},
                                  {0}},
    .state_size = sizeof(KinematicsState),
    .prepare = prepare,
    .run = run,
};
