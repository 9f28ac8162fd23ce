#include "modules/calo/clusters.h"

static const Column cluster_columns[] = {CALO_CLUSTER_COLUMNS(COLUMN_ROW)
#define KINEMATIC(Type, name, unit, meaning, formula) COLUMN_ROW(Type, name, unit, meaning)
#define MOMENT KINEMATIC
#include "kernels/calo/moments.def"
};

_Static_assert(COUNT_OF(cluster_columns) <= MAX_COLUMNS, "too many moments for one table");

const TableType calo_clusters_type = {
    .name = "calo_clusters",
    .meaning = "Topological clusters of calorimeter cells",
    .columns = cluster_columns,
    .n_columns = COUNT_OF(cluster_columns),
    .key = "cluster",
    .internal = "first_member",
};

const TableType calo_cells_type = {
    .name = "calo_cells",
    .meaning = "The cells of those clusters; a shared cell has a row for each",
    COLUMNS(CALO_MEMBER_COLUMNS),
    .key = "cluster cell",
    .internal = "owned slot cluster_row",
};

const Output cluster_outputs[] = {
    [CLUSTERS] = {&calo_clusters_type, CLUSTER_COLUMN_NAMES},
    [MEMBERS] = {&calo_cells_type, "*"},
    {0},
};

const Input cluster_inputs[] = {
    [CLUSTERS] = {"clusters", &calo_clusters_type, CLUSTER_COLUMN_NAMES},
    [MEMBERS] = {"members", &calo_cells_type, "*", .carried = true},
    [SIGNALS] = {"signals", &calo_signals_type, SIGNAL_COLUMN_NAMES, .carried = true},
    {0},
};

ClusteredEvents clustered_events(Work *work, const CaloGeometry *geometry) {
  ClusteredEvents events = {.readout = readout_of(work, geometry, SIGNALS)};
  work_input(work, CLUSTERS, &events.clusters);
  work_input(work, MEMBERS, &events.members);
  return events;
}

void find_owners(Work *work, ClusteredEvents *events) {
  const int32_t n_slots = events->readout.signals.rows.count;
  events->owners = SCRATCH(work, int32_t, n_slots);
  work_fill(work, events->owners, 0xff, (size_t)n_slots * sizeof(int32_t)); // NO_OWNER
  mark_owners(work->on, events->members.rows.count, events);
}

EventSizes new_event_sizes(Work *work) {
  return (EventSizes){.n_events = work->n_events,
                      .clusters = KEEP(work, int32_t, work->n_events + 1),
                      .members = KEEP(work, int32_t, work->n_events + 1),
                      .totals = SCRATCH(work, int32_t, 2)};
}

Totals total_sizes(Work *work, const EventSizes *sizes) {
  Totals totals;
  scan_event_sizes(work->on, 1, sizes);
  work_read(work, &totals, sizes->totals, sizeof totals);
  return totals;
}

Gathering start_gathering(Work *work, int32_t n_drafts, int32_t n_entries) {
  const Gathering gathering = {.entries = SCRATCH(work, Entry, n_entries),
                               .first = SCRATCH(work, int32_t, n_drafts + 1),
                               .unsorted = SCRATCH(work, uint64_t, n_entries),
                               .items = SCRATCH(work, int32_t, n_entries)};
  work_fill(work, gathering.first, 0, (size_t)n_drafts * sizeof(int32_t));
  return gathering;
}

void finish_gathering(Work *work, const Gathering *gathering, int32_t n_drafts, int32_t n_entries) {
  work_scan(work, gathering->first, n_drafts);
  place_entries(work->on, n_entries, gathering);
  sort_items(work->on, n_drafts, gathering);
}

void publish_drafts(Work *work, const Readout *readout, const Drafts *drafts, ClusterCut cut,
                    int32_t n_counters) {
  const int32_t n_drafts = drafts->rows.count;
  PublishArgs args = {.readout = *readout,
                      .drafts = *drafts,
                      .cut = cut,
                      .kinematics = SCRATCH(work, Kinematics, n_drafts),
                      .keys = SCRATCH(work, uint64_t, n_drafts),
                      .sorted_keys = SCRATCH(work, uint64_t, n_drafts),
                      .rank = SCRATCH(work, int32_t, n_drafts),
                      .member_start = SCRATCH(work, int32_t, n_drafts),
                      .kept = new_event_sizes(work),
                      .counters = work->counters,
                      .n_counters = n_counters};
  measure_drafts(work->on, n_drafts, &args);
  rank_drafts(work->on, work->n_events, &args);
  const Totals totals = total_sizes(work, &args.kept);
  args.clusters.rows = (Rows){totals.clusters, work->n_events, args.kept.clusters};
  args.members.rows = (Rows){totals.members, work->n_events, args.kept.members};
  work_output(work, CLUSTERS, &args.clusters);
  work_output(work, MEMBERS, &args.members);
  write_clusters(work->on, n_drafts, &args);
}
