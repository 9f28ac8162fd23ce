// A plug-in with a module that sees only the installed headers, those of all three chains at once.
// It also lists the renamed copies of the built-in modules that its test compiles.
#include <recoflow/calo.h>
#include <recoflow/pf.h>
#include <recoflow/plugin.h>
#include <recoflow/tracking.h>

#define CLUSTER_COLUMNS(COLUMN) COLUMN(const int32_t, n_cells) COLUMN(const int32_t, first_member)
VIEW(Clusters, CLUSTER_COLUMNS);
#define MEMBER_COLUMNS(COLUMN) COLUMN(const int32_t, cell) COLUMN(const int32_t, slot)
VIEW(Members, MEMBER_COLUMNS);
#define DEPTH_COLUMNS(COLUMN) COLUMN(float, mean_x, "mm", "Mean x, weighted by energy")
VIEW(Depths, DEPTH_COLUMNS);

typedef struct {
  CaloReadout readout;
  Clusters clusters;
  Members members;
  Depths depths;
} DepthArgs;

STEP void find_depth(const DepthArgs *args, int32_t row) {
  const int32_t first = args->clusters.first_member[row];
  float sum = 0, total = 0;
  for (int32_t i = first; i < first + args->clusters.n_cells[row]; i++) {
    const float energy = energy_in(&args->readout, args->members.slot[i]);
    sum += energy * args->readout.cells[args->members.cell[i]].x;
    total += energy;
  }
  args->depths.mean_x[row] = sum / total;
}

ITEM_KERNEL(find_depths, DepthArgs, find_depth)

enum { CLUSTERS, MEMBERS, SIGNALS };

static void prepare(RfSetup *setup) {
  *(CaloReadout *)setup->state = NEED_CONSTANT(setup, CaloGeometry)->readout;
}

static void run(RfWork *work) {
  DepthArgs args = {.readout = *(const CaloReadout *)work->state};
  rf_work_input(work, CLUSTERS, AS(Clusters, &args.clusters));
  rf_work_input(work, MEMBERS, AS(Members, &args.members));
  rf_work_input(work, SIGNALS, AS(CaloSignals, &args.readout.signals));
  rf_work_annotate(work, CLUSTERS, AS(Depths, &args.depths));
  find_depths(work->on, args.clusters.rows.count, &args);
}

static const RfModule depth_module = {
    .name = "depth",
    .summary = "Adds the mean x of its cells to each cluster",
    .inputs = (const RfInput[]){{"clusters", &rf_calo_clusters_type, VIEW_OF(Clusters)},
                                {"members", &rf_calo_cells_type, VIEW_OF(Members), .carried = true},
                                {"signals", CALO_SIGNALS_INPUT},
                                {0}},
    .outputs =
        (const RfOutput[]){{&rf_calo_clusters_type, VIEW_OF(Depths), .annotates = true}, {0}},
    .state_size = sizeof(CaloReadout),
    .prepare = prepare,
    .run = run,
};

extern const RfModule cells_module, grow_module, split_module, moments_module, members_module,
    kinematics_module, rechits_module, pf_topo_module, pf_clusters_module, multi_depth_module;

RF_PLUGIN("copies", "1.0", &depth_module, &cells_module, &grow_module, &split_module,
          &moments_module, &members_module, &kinematics_module, &rechits_module, &pf_topo_module,
          &pf_clusters_module, &multi_depth_module)
