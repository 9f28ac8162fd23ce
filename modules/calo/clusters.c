#include "modules/calo/clusters.h"

const RfOutput cluster_outputs[] = {
    [CLUSTERS] = {&rf_calo_clusters_type, VIEW_OF(CaloClusters)},
    [MEMBERS] = {&rf_calo_cells_type, VIEW_OF(CaloMembers)},
    {0},
};

const RfInput cluster_inputs[] = {
    [CLUSTERS] = {"clusters", &rf_calo_clusters_type, VIEW_OF(ClusterRanges)},
    [MEMBERS] = {"members", &rf_calo_cells_type, VIEW_OF(ClusterMembers), .carried = true},
    [SIGNALS] = {"signals", CALO_SIGNALS_INPUT},
    {0},
};

ClusteredEvents clustered_events(RfWork *work, const CaloGeometry *geometry) {
  ClusteredEvents events = {.readout = readout_of(work, geometry, SIGNALS)};
  rf_work_input(work, CLUSTERS, AS(ClusterRanges, &events.clusters));
  rf_work_input(work, MEMBERS, AS(ClusterMembers, &events.members));
  return events;
}

void find_owners(RfWork *work, ClusteredEvents *events) {
  const int32_t n_slots = events->readout.signals.rows.count;
  events->owners = SCRATCH(work, int32_t, n_slots);
  rf_work_fill(work, events->owners, 0xff, (size_t)n_slots * sizeof(int32_t)); // NO_OWNER
  mark_owners(work->on, events->members.rows.count, events);
}

EventSizes new_event_sizes(RfWork *work) {
  const int32_t n_starts = work->n_events + 1, count = 2 * n_starts + 2;
  int32_t *room = KEEP(work, int32_t, count);
  rf_work_fill(work, room, 0, (size_t)count * sizeof *room);
  return (EventSizes){work->n_events, room, room + n_starts, room + 2 * n_starts};
}

typedef struct {
  int32_t clusters, members;
} Totals;

static Totals total_sizes(RfWork *work, const EventSizes *sizes) {
  Totals totals;
  scan_event_sizes(work->on, 1, sizes);
  rf_work_read(work, &totals, sizes->totals, sizeof totals);
  return totals;
}

ProtoClusters start_protos(RfWork *work, const EventSizes *sizes) {
  const Totals totals = total_sizes(work, sizes);
  return (ProtoClusters){.rows = {totals.clusters, work->n_events, sizes->clusters},
                         .n_members = totals.members,
                         .seed_cell = SCRATCH(work, int32_t, totals.clusters),
                         .first = SCRATCH(work, int32_t, totals.clusters + 1)};
}

Gathering start_gathering(RfWork *work, const ProtoClusters *protos, int32_t n_entries) {
  rf_work_fill(work, protos->first, 0, (size_t)protos->rows.count * sizeof(int32_t));
  return (Gathering){.entries = SCRATCH(work, Entry, n_entries),
                     .first = protos->first,
                     .unsorted = SCRATCH(work, uint64_t, protos->n_members),
                     .items = SCRATCH(work, int32_t, protos->n_members)};
}

void finish_gathering(RfWork *work, const Gathering *gathering, const ProtoClusters *protos,
                      int32_t n_entries) {
  rf_work_scan(work, gathering->first, protos->rows.count);
  place_entries(work->on, n_entries, gathering);
  sort_items(work->on, protos->rows.count, gathering);
}

void blank_directions(RfWork *work, const CaloReadout *readout, const CaloClusters *clusters) {
  if (!readout->is_flat) return;
  blank_column(work, clusters->et, clusters->rows);
  blank_column(work, clusters->eta, clusters->rows);
  blank_column(work, clusters->phi, clusters->rows);
}

void publish_protos(RfWork *work, const CaloReadout *readout, const ProtoClusters *protos,
                    const EventSizes *sizes, ClusterCut cut, int32_t n_counters) {
  const int32_t n_protos = protos->rows.count;
  PublishArgs args = {.readout = *readout,
                      .protos = *protos,
                      .cut = cut,
                      .sums = SCRATCH(work, KinematicSums, n_protos),
                      .kinematics = SCRATCH(work, Kinematics, n_protos),
                      .keys = SCRATCH(work, uint64_t, n_protos),
                      .sorted_keys = SCRATCH(work, uint64_t, n_protos),
                      .rank = SCRATCH(work, int32_t, n_protos),
                      .member_start = SCRATCH(work, int32_t, n_protos),
                      .kept = cut.applies ? new_event_sizes(work) : *sizes,
                      .counters = work->counters,
                      .n_counters = n_counters};
  measure_protos(work->on, n_protos, &args);
  rank_protos(work->on, work->n_events, &args);
  const Totals totals =
      cut.applies ? total_sizes(work, &args.kept) : (Totals){n_protos, protos->n_members};
  args.clusters.rows = (Rows){totals.clusters, work->n_events, args.kept.clusters};
  args.members.rows = (Rows){totals.members, work->n_events, args.kept.members};
  rf_work_output(work, CLUSTERS, AS(CaloClusters, &args.clusters));
  rf_work_output(work, MEMBERS, AS(CaloMembers, &args.members));
  write_clusters(work->on, n_protos, &args);
  blank_directions(work, readout, &args.clusters);
}
