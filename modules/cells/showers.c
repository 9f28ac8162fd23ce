#include "modules/cells/showers.h"

const RfTableType rf_showers_type = {
    .name = "showers",
    .meaning = "True showers of a simulated calorimeter event, without pile-up",
    COLUMNS(SHOWER_COLUMNS),
    .row_name = "shower",
};

const RfFileTable showers_file = {.name = "showers",
                                  .kind = FILE_EVENTS,
                                  .type = &rf_showers_type,
                                  .required = "*",
                                  .optional = true};

void prepare_showers(RfSetup *setup, int output) {
  if (!rf_setup_events_have(setup, &showers_file, NULL)) rf_setup_omit(setup, output, NULL);
}

void load_showers(RfLoad *load, int output, Showers *loaded) {
  if (rf_load_wants(load, output, "*"))
    rf_load_table(load, &showers_file, "*", AS(Showers, loaded));
}

void publish_showers(RfWork *work, int output, const Showers *loaded) {
  Showers showers = *loaded;
  if (showers.rows.offsets) rf_work_output(work, output, AS(Showers, &showers));
}
