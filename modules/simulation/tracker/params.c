// The pixel simulator's parameters.
#include "modules/simulation/tracker/simulator.h"

#define BARREL(...) PARAM(BarrelDesign, __VA_ARGS__)
#define RING(...) PARAM(RingDesign, __VA_ARGS__)
#define REAL(field, ...) PARAM(SimulatorParams, field, __VA_ARGS__)
#define LENGTH .min = 1e-3, .max = 1e4

#define OWN(Design, field, unit, stands_for) \
  PARAM_IN(Design, sensor, field, "0", unit, \
           "Its sensors' own " stands_for "; 0 for the common one")
// clang-format off
#define SENSOR_FIELDS(Design) \
  {OWN(Design, resolution_x, "cm", "resolution_x"), .max = 10}, \
  {OWN(Design, resolution_y, "cm", "resolution_y"), .max = 10}, \
  {OWN(Design, material, "", "sensor_material"), .max = 1}
// clang-format on

static const RfParam barrel_fields[] = {
    {BARREL(radius, NULL, "cm", "Mean distance of its ladders from the beam"), LENGTH},
    {BARREL(ladders, NULL, "", "Ladders around the beam"), .min = 1, .max = 1000},
    {BARREL(stagger, "0", "cm", "Even ladders are this much further out, odd in"), .max = 100},
    {BARREL(modules, NULL, "", "Modules in a ladder"), .min = 1, .max = 1000},
    {BARREL(spacing, NULL, "cm", "Distance between their centres"), LENGTH},
    {BARREL(width, NULL, "cm", "A module's size across the beam"), LENGTH},
    {BARREL(length, NULL, "cm", "A module's size along the beam"), LENGTH},
    SENSOR_FIELDS(BarrelDesign),
    {0},
};

static const RfParam ring_fields[] = {
    {RING(radius, NULL, "cm", "Distance of its modules' centres from the beam"), LENGTH},
    {RING(modules, NULL, "", "Modules around the beam"), .min = 1, .max = 1000},
    {RING(z_offset, "0", "cm", "How far it is behind its disk"), .min = -100, .max = 100},
    {RING(stagger, "0", "cm", "Even modules are this much further back, odd forward"), .max = 100},
    {RING(tilt, "0", "degree", "How far a module's outer end leans back"), .min = -80, .max = 80},
    {RING(blade_angle, "0", "degree", "A module's turn about its length"), .min = -80, .max = 80},
    {RING(width, NULL, "cm", "A module's size in azimuth"), LENGTH},
    {RING(length, NULL, "cm", "A module's size in radius"), LENGTH},
    {0},
};

static const RfParam disk_fields[] = {
    {PARAM(DiskDesign, z, NULL, "cm", "Position along the beam"), .min = -1e4, .max = 1e4},
    {CHOICE_PARAM(DiskDesign, rings, NULL, "Its rings"), .names_of = "rings"},
    SENSOR_FIELDS(DiskDesign),
    {0},
};

static const RfParam support_fields[] = {
    {PARAM(SupportDesign, radius, NULL, "cm", "Distance from the beam"), LENGTH},
    {PARAM(SupportDesign, material, NULL, "", "Radiation lengths"), .max = 1},
    {0},
};

const RfParam pixel_simulator_params[] = {
    [RAW_PARAMS] = {KEYED_PARAM(SimulatorParams, "layers", vcal_gain, "47", "e",
                                "The chips' true unit of calibrated charge"),
                    .min = 1e-3, .max = 1e6},
    {KEYED_PARAM(SimulatorParams, "layers", vcal_offset, "-60", "e", "Their true offset"),
     .min = -1e9, .max = 1e9},

    [FIRED_PIXEL_PARAMS] = {REAL(charge_spread, "0.0008", "cm",
                                 "Charge spreads this far to each side of a particle's path"),
                            .min = 1e-6, .max = 0.1},
    {REAL(readout_threshold, "2000", "e", "A pixel with less charge does not fire"), .min = 1,
     .max = 1e9},

    [HIT_PARAMS] = {RECORDS_PARAM(SimulatorParams, barrels, barrel_fields, "{}",
                                  "Barrels, by their layers' names")},
    {RECORDS_PARAM(SimulatorParams, rings, ring_fields, "{}", "The rings that disks are made of")},
    {RECORDS_PARAM(SimulatorParams, disks, disk_fields, "{}", "Disks, by their layers' names")},
    {RECORDS_PARAM(SimulatorParams, supports, support_fields, "{}", "Tubes without sensors")},
    {REAL(b_field, NULL, "GeV/cm",
          "Transverse momentum per radius of curvature, with the sign of the field along z"),
     .min = -0.1, .max = 0.1},
    {REAL(coil_length, "0", "cm",
          "The field is a coil's, with b_field at its centre; 0 for uniform"),
     .max = 1e5},
    {REAL(coil_radius, "0", "cm", "That coil's radius"), .max = 1e5},
    {REAL(coil_centre, "[0, 0, 0]", "cm", "Its centre"), .min = -1e4, .max = 1e4},

    {REAL(sensor_material, "0.014", "", "Radiation lengths in a module"), .max = 1},
    {REAL(beam_pipe_radius, "0", "cm", "Radius of the beam pipe; 0 for none"), .max = 100},
    {REAL(beam_pipe_material, "0.0023", "", "Radiation lengths in the beam pipe"), .max = 1},
    {REAL(material_loss, "0", "GeV", "The energy that a fast particle loses in a radiation length"),
     .max = 10},
    {REAL(sensor_thickness, "0.0285", "cm", "With the pitches, it sets the cluster sizes"),
     .min = 1e-4, .max = 1},
    {REAL(pitch_x, "0.01", "cm", "A pixel's size along a module's width"), .min = 1e-4, .max = 100},
    {REAL(pitch_y, "0.015", "cm", "A pixel's size along a module's length"), .min = 1e-4,
     .max = 100},
    {REAL(charge_per_cm, "8e5", "e/cm", "Charge that a particle frees in a sensor"), .max = 1e9},
    {REAL(resolution_x, "0.001", "cm", "Error of a hit along a module's width"), .min = 1e-6,
     .max = 10},
    {REAL(resolution_y, "0.0015", "cm", "Error of a hit along a module's length"), .min = 1e-6,
     .max = 10},
    {REAL(hit_efficiency, "0.99", "", "Share of crossings that give a hit"), .max = 1},
    {REAL(noise_per_hit, "0.25", "", "Noise hits in a layer for each crossing of it"), .max = 100},
    {REAL(secondaries_per_hit, "0.16", "", "Chance that a crossing makes a secondary particle"),
     .max = 1},
    {REAL(secondary_pt, "0.25", "GeV", "Mean transverse momentum of secondaries"), .max = 1e4},
    {REAL(secondary_spread, "0.3", "", "Their spread in eta and phi about the parent"), .max = 3},

    {REAL(beam_sigma_xy, "0.0015", "cm", "Spread of collisions across the beam"), .max = 10},
    {REAL(beam_sigma_z, "4", "cm", "Spread of collisions along the beam"), .max = 100},
    {REAL(pileup, "50", "", "Mean number of collisions besides the signal"), .max = 2000},
    {REAL(pileup_density, "7", "", "Their mean number of charged particles per unit of eta"),
     .max = 100},
    {REAL(signal_density, "14", "", "The same for the signal collision, jets aside"), .max = 1e5},
    {REAL(generated_max_eta, "3", "", "Particles are spread evenly up to this |eta|"), .max = 8},
    {REAL(generated_min_pt, "0.04", "GeV", "Softer particles are left out"), .min = 1e-3,
     .max = 1e4},
    {REAL(mean_pt, "0.56", "GeV", "Mean transverse momentum outside jets"), .max = 1e4},
    {PARAM(SimulatorParams, pt_falloff, "5", "",
           "The share of particles above a high pt falls with this power of it"),
     .min = 2, .max = 15},
    {PARAM(SimulatorParams, jets, "6", "", "Jets of the signal collision"), .max = 100},
    {REAL(jet_particles, "11", "", "Mean number of charged particles in a jet"), .max = 1e4},
    {REAL(jet_particle_pt, "4", "GeV", "Their mean transverse momentum"), .max = 1e4},
    {REAL(jet_width, "0.12", "", "Their spread in eta and phi about the jet's axis"), .max = 3},
    {REAL(jet_max_eta, "2", "", "Jets are spread evenly up to this |eta|"), .max = 8},
    {0},
};
