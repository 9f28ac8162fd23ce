#include "engine/graph/descriptor.h"

#include <strings.h>

const RfTableType *table_taken(const RfInput *input) {
  return input->type && !rf_same_text(input->type->name, ANY_TABLE->name) ? input->type : NULL;
}

int annotated_port(const RfModule *module, const RfOutput *output) {
  for (int i = 0; output->annotates && module->inputs && module->inputs[i].name; i++) {
    const RfTableType *type = module->inputs[i].type;
    if (rf_same_text((type ? type : ANY_TABLE)->name, output->type->name)) return i;
  }
  return -1;
}

bool has_catalogue(const RfOutput *port) {
  return !port->annotates && !rf_same_text(port->type->name, ANY_TABLE->name);
}

bool view_has(const RfView *view, const char *column) {
  for (int i = 0; view && i < view->n_columns; i++)
    if (rf_same_text(view->columns[i].name, column)) return true;
  return false;
}

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

bool is_identifier(const char *name) {
  return name && strspn(name, LETTERS) > 0 && !name[strspn(name, LETTERS "0123456789_")] &&
         strlen(name) < COLUMN_NAME_SIZE;
}

bool is_reserved_column(const RfTableType *type, const char *name) {
  const char *reserved[] = {"run", "node", "event",
                            type->row_name ? type->row_name
                            : type->key    ? ""
                                           : "row"};
  for (int i = 0; i < COUNT_OF(reserved); i++)
    if (strcasecmp(name, reserved[i]) == 0) return true;
  return false;
}

bool is_written(const RfOutput *port, const char *name) {
  return !port->writes || rf_has_word(port->writes, name) || rf_has_word(port->on_demand, name);
}

RfNames counted_names(RfPool *pool, const RfModule *module) {
  RfNames names = rf_split_text(pool, module->counters, " ");
  for (const RfOutput *port = module->outputs; port && port->type; port++)
    if (port->decision) rf_add_name(pool, &names, ACCEPTED);
  return names;
}
