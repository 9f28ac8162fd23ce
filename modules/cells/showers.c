#include "modules/cells/showers.h"

const TableType showers_type = {
    .name = "showers",
    .meaning = "True showers of a simulated calorimeter event, without pile-up",
    COLUMNS(SHOWER_COLUMNS),
    .row_name = "shower",
};

const FileTable showers_file = {.name = "showers",
                                .kind = FILE_EVENTS,
                                .type = &showers_type,
                                .required = "*",
                                .optional = true};

void prepare_showers(Setup *setup, int output) {
  if (!setup_events_have(setup, &showers_file, NULL)) setup_omit(setup, output, NULL);
}

void load_showers(Load *load, int output, Showers *loaded) {
  if (load_wants(load, output, "*")) load_table(load, &showers_file, "*", loaded);
}

void publish_showers(Work *work, int output, const Showers *loaded) {
  Showers showers = *loaded;
  if (showers.rows.offsets) work_output(work, output, &showers);
}
