#include "tests/following/toy.h"

#include <math.h>

static const char pipeline[] =
    "extends: chains/whole-tracker\n"
    "shared:\n"
    "  b_field: 0.006\n"
    "  phi_cut: 1500\n"
    "  energy_loss: 0\n"
    "  layers: {a: {innermost: true}, b: {}, c: {}, d: {}, e: {}, f: {}, g: {}, h: {}}\n"
    "  pairs: {ab: {inner: a, outer: b}, bc: {inner: b, outer: c}, cd: {inner: c, outer: d},\n"
    "          bd: {inner: b, outer: d, use: triplets}}\n"
    "  surfaces:\n"
    "    a: &barrel {r: [3, 3.2], z: [-100, 100], material: 0.01}\n"
    "    b: {<<: *barrel, r: [6, 6.2]}\n"
    "    c: {<<: *barrel, r: [9, 9.2]}\n"
    "    d: {<<: *barrel, r: [12, 12.2]}\n"
    "    e: {<<: *barrel, r: [20, 20.2]}\n"
    "    f: {<<: *barrel, r: [30, 30.2]}\n"
    "    g: {<<: *barrel, r: [45, 45.2]}\n"
    "    h: {<<: *barrel, r: [60, 60.2]}\n"
    "store: [tracks, track_hits, candidates]\n";

typedef struct {
  double x, y, z;
} Place;

static Place place_at(const ToyParticle *particle, Place start, double path) {
  const double k = -0.006 * particle->q_over_pt, phi = particle->phi;
  return (Place){start.x + (sin(phi + k * path) - sin(phi)) / k,
                 start.y - (cos(phi + k * path) - cos(phi)) / k, start.z + particle->cot * path};
}

// By bisection, within half a turn.
static bool cross_radius(const ToyParticle *particle, Place start, double radius, Place *at) {
  double low = 0, high = M_PI / fabs(0.006 * particle->q_over_pt);
  for (int round = 0; round < 60; round++) {
    *at = place_at(particle, start, (low + high) / 2);
    *(hypot(at->x, at->y) < radius ? &low : &high) = (low + high) / 2;
  }
  return fabs(hypot(at->x, at->y) - radius) < 1e-6 && fabs(at->z) < 100;
}

void write_toy(int n_events, double x, double y, int count, const ToyParticle *particles) {
  static const double radii[TOY_LAYERS] = {3, 6, 9, 12, 20, 30, 45, 60};
  const char *events = "event\n", *hits = "event,layer,module,x,y,z,particle\n";
  const char *truth = "event,particle,pt,eta,phi,charge,vx,vy,vz\n";
  for (int event = 0; event < n_events; event++)
    events = rf_text(test_pool, "%s%d\n", events, event);
  for (int i = 0; i < count; i++) {
    const ToyParticle *particle = &particles[i];
    truth = rf_text(test_pool, "%s%d,%d,%.9g,%.9g,%.9g,%d,%g,%g,%g\n", truth, particle->event, i,
                    1 / fabs(particle->q_over_pt), asinh(particle->cot), particle->phi,
                    particle->q_over_pt > 0 ? 1 : -1, x, y, particle->z);
    for (int layer = 0; layer < TOY_LAYERS; layer++)
      for (int module = 0; module <= (int)(particle->doubled >> layer & 1); module++) {
        Place at;
        if (particle->missing >> layer & 1 ||
            !cross_radius(particle, (Place){x, y, particle->z}, radii[layer] + 0.2 * module, &at))
          continue;
        hits = rf_text(test_pool, "%s%d,%d,%d,%.9g,%.9g,%.9g,%d\n", hits, particle->event, layer,
                       2 * layer + module, at.x, at.y, at.z, i);
      }
  }
  write_file("toy.yaml", pipeline);
  write_file("in/events.csv", events);
  write_file("in/hits.csv", hits);
  write_file("in/particles.csv", truth);
}
