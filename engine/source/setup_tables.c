// What a module learns about its source's tables before the first event.
#include "engine/graph/ports.h"
#include "engine/source/source.h"

static const Provider *provider_of(RfSetup *setup, const char *function) {
  Node *node = preparing(setup, function);
  const SourceKeys *source = source_of(node)->source;
  if (!source) reject_module(node, NULL, "%s() needs a source above the node", function);
  return source->provider;
}

bool rf_setup_events_have(RfSetup *setup, const RfFileTable *table, const char *columns) {
  const Provider *provider = provider_of(setup, __func__);
  const RfColumnSet asked = rf_column_set(table->type, columns);
  RfColumnSet present;
  return provider->kind->columns(provider, table, &present) && !(asked & ~present);
}

bool rf_setup_table(RfSetup *setup, const RfFileTable *table, RfViewAt view) {
  expect_file_view(preparing(setup, __func__), table, view);
  const Provider *provider = provider_of(setup, __func__);
  RfTable found = {0};
  const bool present = provider->kind->static_table(provider, table, &found);
  rf_table_to_view(&found, table->type, view);
  return present;
}

bool rf_setup_is_unsigned(RfSetup *setup, const RfFileTable *table, const char *column) {
  const Provider *provider = provider_of(setup, __func__);
  RfTable found = {0};
  provider->kind->static_table(provider, table, &found);
  return (found.unsigned_in_file & rf_column_set(table->type, column)) != 0;
}

void rf_setup_reject_row(RfSetup *setup, const RfFileTable *table, int64_t row, const char *format,
                         ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *cause = rf_text_of_list(setup->pool, format, arguments);
  va_end(arguments);
  const Provider *provider = provider_of(setup, __func__);
  const char *place = table->kind == FILE_EVENTS
                          ? provider->kind->place(provider, setup->pool, NULL, table, -1)
                          : provider->kind->static_place(provider, table, row);
  if (place) rf_fail(RF_USAGE, "%s: %s", place, cause);
  rf_fail(RF_USAGE, "%s: %s: the table '%s': %s", provider->source->place, provider->source->name,
          table->name, cause);
}
