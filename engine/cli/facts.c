#include "engine/cli/facts.h"

#include "recoflow/fail.h"

void require(RfStatus status) {
  if (status != RF_OK) rf_fail(status, "%s", rf_error());
}

bool next_row(RfCursor *table) {
  const RfStatus status = table ? rf_cursor_next(table) : RF_END;
  if (status != RF_END) require(status);
  return status == RF_OK;
}

RfCursor *first_row(RfResult *result, const char *table) {
  RfCursor *cursor = rf_result_find(result, table);
  return next_row(cursor) ? cursor : NULL;
}

const char *text_of(const RfCursor *row, const char *column) {
  return rf_cursor_text(row, rf_cursor_find(row, column), NULL);
}

long long integer_of(const RfCursor *row, const char *column) {
  return rf_cursor_integer(row, rf_cursor_find(row, column));
}

double real_of(const RfCursor *row, const char *column) {
  return rf_cursor_real(row, rf_cursor_find(row, column));
}
