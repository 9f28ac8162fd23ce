#include "engine/api/tables.h"

#include "engine/source/arrow_input.h"
#include "engine/source/pushes.h"

void give_table(RfPool *pool, GivenTables *given, HostTable table) {
  for (int i = 0; i < given->count; i++)
    if (rf_same_text(given->items[i].content->name, table.name) &&
        rf_same_text(given->items[i].source, table.source))
      rf_fail(RF_USAGE, "the table '%s' is given twice", table.name);
  const GivenTable imported = {rf_copy_text(pool, table.source),
                               import_arrow_table(pool, table.name, table.schema, table.array),
                               false};
  struct ArrowArray *slot = arrow_array_slot(pool);
  *APPEND(pool, given->items, given->count) = imported;
  move_arrow_array(slot, table.array);
}
