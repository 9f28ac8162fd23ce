// The physics. This file is compiled as plain C, with AVX2 and by nvcc, and gives the same bits on
// all three: each sum is one work item's, in the order of the rows.
#include <recoflow/maths.h>

#include "isolation.h"

// In the cone: pt >= min_pt, |dz| <= max_dz and deta^2 + dphi^2 < radius^2. A NaN fails each cut.
FORMULA Verdict judge(const ConeTracks *tracks, Cone cone, int32_t track, int32_t other) {
  if (!(tracks->pt[other] >= cone.min_pt)) return TOO_SOFT;
  if (!(fabsf(tracks->zip[other] - tracks->zip[track]) <= cone.max_dz)) return OTHER_COLLISION;
  const float deta = tracks->eta[other] - tracks->eta[track];
  const float dphi = wrap_angle_f32(tracks->phi[other] - tracks->phi[track]);
  return deta * deta + dphi * dphi < cone.radius * cone.radius ? IN_CONE : OUTSIDE_CONE;
}

STEP void sum_cone(const IsolationArgs *args, int32_t track) {
  const Rows rows = args->tracks.rows;
  const int32_t event = event_of(rows, track);
  int32_t verdicts[IN_CONE + 1] = {0};
  float sum = 0;
  for (int32_t other = rows.offsets[event]; other < rows.offsets[event + 1]; other++) {
    if (other == track) continue;
    const Verdict verdict = judge(&args->tracks, args->cone, track, other);
    verdicts[verdict]++;
    if (verdict == IN_CONE) sum += args->tracks.pt[other];
  }
  args->out.isolation[track] = sum;
  if (verdicts[IN_CONE] == 0) atomic_add_i64(&args->n_isolated[event], 1);
  for (int verdict = 0; args->cutflow && verdict <= IN_CONE; verdict++)
    atomic_add_i64(&args->cutflow[verdict], verdicts[verdict]);
}
ITEM_KERNEL(sum_cones, IsolationArgs, sum_cone)

STEP void count_event_pairs(const IsolationArgs *args, int32_t event) {
  const int64_t n_tracks = args->tracks.rows.offsets[event + 1] - args->tracks.rows.offsets[event];
  atomic_add_i64(args->n_pairs, n_tracks * (n_tracks - 1));
}
ITEM_KERNEL(count_pairs, IsolationArgs, count_event_pairs)
