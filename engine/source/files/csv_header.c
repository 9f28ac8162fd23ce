#include "engine/source/files/csv_header.h"

#include <stdlib.h>

#include "engine/source/files/number.h"

enum { MAX_TITLE_LINES = 100 };

static const char separators[] = ",;\t| ";

static bool is_blank(const char *line) { return !line[strspn(line, ",;\t| \"")]; }

// A spreadsheet's error value also starts with '#', and its row must not vanish.
static bool is_comment(const char *line) {
  static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  line += strspn(line, " \t");
  if (*line != '#') return false;
  for (int i = 0; i < COUNT_OF(errors); i++)
    if (strncmp(line, errors[i], strlen(errors[i])) == 0) return false;
  return true;
}

bool is_skipped(const char *line) { return is_blank(line) || is_comment(line); }

const char *csv_next_row(CsvReader *reader) {
  const char *line = csv_next_line(reader);
  while (line && is_skipped(line)) line = csv_next_line(reader);
  return line;
}

static Header read_as_header(CsvReader *reader, const char *line, char separator, int n_wanted,
                             const WantedColumn *wanted) {
  // numpy.savetxt writes its header as a comment.
  const size_t start = is_comment(line) && separator != '\t' ? strspn(line, "# ") : 0;
  Header header = {.line = csv_line_number(reader), .separator = separator, .complete = true};
  header.is_comment = is_comment(line);
  header.names = csv_peek_fields(reader, start, separator);
  if (start == 0) header.names.items[0] += strspn(header.names.items[0], "# ");
  for (int i = 0; i < n_wanted; i++) {
    if (wanted[i].if_readable) continue;
    if (find_wanted(header.names, &wanted[i]) >= 0)
      header.n_found++;
    else if (wanted[i].required)
      header.complete = false;
  }
  if (header.n_found == 0) header.complete = false;
  return header;
}

static bool is_better(const Header *header, const Header *best) {
  if (header->complete != best->complete) return header->complete;
  if (header->n_found != best->n_found) return header->n_found > best->n_found;
  if (header->complete && header->line != best->line)
    return best->is_comment || best->separator == ' ';
  return header->separator != ' ' && header->names.count > best->names.count;
}

// A title may name a column by chance, so the search goes on until the rows begin.
static bool starts_the_rows(CsvReader *reader, const Header *best) {
  const RfNames fields = csv_peek_fields(reader, 0, best->separator);
  int n_numbers = 0;
  for (int i = 0; i < fields.count; i++) {
    double value = 0;
    Spelling spelling;
    n_numbers += parse_number(fields.items[i], TYPE_F64, &value, &spelling);
  }
  if (best->complete) return n_numbers >= best->n_found;
  return n_numbers > 1 && 2 * n_numbers > fields.count;
}

// The header is the line above the rows that names most of the wanted columns.
static Header best_header(RfPool *pool, CsvReader *reader, int n_wanted,
                          const WantedColumn *wanted) {
  Header best = {.separator = ','};
  int n_titles = 0;
  for (const char *line; n_titles < MAX_TITLE_LINES && (line = csv_next_line(reader));) {
    if (is_blank(line)) continue;
    for (const char *separator = separators; *separator; separator++) {
      const Header header = read_as_header(reader, line, *separator, n_wanted, wanted);
      if (!is_better(&header, &best)) continue;
      best = header;
      best.names = rf_copy_names(pool, header.names);
    }
    if (is_comment(line)) continue;
    const bool is_header = best.n_found > 0 && best.line == csv_line_number(reader);
    if (!is_header && starts_the_rows(reader, &best)) break;
    n_titles++;
  }
  return best;
}

// Geant4 describes each column in a comment of its own: "#column double x".
static Header geant4_header(RfPool *pool, CsvReader *reader, const char *path) {
  Header header = {.separator = ',', .is_comment = true};
  for (const char *line; (line = csv_next_line(reader)) && *line == '#';) {
    const RfNames words = csv_peek_fields(reader, 0, ' ');
    if (words.count == 2 && rf_same_text(words.items[0], "#separator"))
      header.separator = (char)strtol(words.items[1], NULL, 10);
    if (words.count < 3 || !rf_same_text(words.items[0], "#column")) continue;
    rf_add_name(pool, &header.names, rf_text(pool, "%s", words.items[words.count - 1]));
    header.line = csv_line_number(reader);
    if (strstr(line, "vector<") || strstr(line, "[]"))
      rf_add_name(pool, &header.lists, header.names.items[header.names.count - 1]);
  }
  if (!header.separator) rf_fail(RF_USAGE, "%s: its #separator is no character's code", path);
  return header;
}

// To the first that gives the current line a field for each name, if one does.
static void fit_separator(CsvReader *reader, Header *header) {
  for (const char *separator = separators; *separator; separator++)
    if (csv_peek_fields(reader, 0, *separator).count == header->names.count) {
      header->separator = *separator;
      return;
    }
}

// The rows may not be laid out as the header is.
static void fit_to_rows(RfPool *pool, CsvReader *reader, Header *header) {
  csv_skip_to(reader, header->line);
  const char *line = csv_next_row(reader);
  if (!line) return;
  const RfNames fields = csv_peek_fields(reader, 0, header->separator);
  // R's write.table starts each row with its name, in quotes, and gives that no heading.
  if (*line == '"' && fields.count == header->names.count + 1 && *fields.items[fields.count - 1]) {
    RfNames names = {0};
    for (int i = -1; i < header->names.count; i++)
      rf_add_name(pool, &names, i < 0 ? "" : header->names.items[i]);
    header->names = names;
  }
  // numpy.savetxt takes its header as it is, whatever its delimiter.
  if (header->is_comment && fields.count == 1) fit_separator(reader, header);
}

// For a table that needs none: a header as if above the first line, if that begins with a number.
static Header implied_header(RfPool *pool, CsvReader *reader, int n_wanted,
                             const WantedColumn *wanted) {
  Header header = {.separator = ' ', .complete = true};
  const char *line = csv_next_row(reader);
  if (!line || !strchr("+-.0123456789", line[strspn(line, " \t")])) return header;
  for (int i = 0; i < n_wanted; i++)
    if (wanted[i].in_order) rf_add_name(pool, &header.names, wanted[i].names.items[0]);
  fit_separator(reader, &header);
  return header;
}

static void refuse_scan(CsvReader *reader, const char *path) {
  const char *line;
  for (int i = 0; i < MAX_TITLE_LINES && (line = csv_next_line(reader)); i++)
    if (*line == '*' && strncmp(line + strspn(line, "* "), "Row ", strlen("Row ")) == 0)
      rf_fail(RF_USAGE,
              "%s:%lld: this is what ROOT's TTree::Scan prints, which rounds numbers and cuts "
              "names short; "
              "give the ROOT file itself to the Python package's `recoflow`, or write the columns "
              "as CSV",
              path, (long long)csv_line_number(reader));
}

Header find_header(RfPool *pool, CsvReader *reader, const char *path, int n_wanted,
                   const WantedColumn *wanted) {
  Header header = geant4_header(pool, reader, path);
  if (header.names.count) return header;
  csv_skip_to(reader, 0);
  header = best_header(pool, reader, n_wanted, wanted);
  if (!header.complete && n_wanted > 0 && wanted[0].in_order) {
    csv_skip_to(reader, 0);
    const Header implied = implied_header(pool, reader, n_wanted, wanted);
    if (implied.names.count) return implied;
  }
  if (header.separator == ' ' && rf_find_name(header.names, "*") >= 0) {
    csv_skip_to(reader, 0);
    refuse_scan(reader, path);
  }
  if (header.names.count == 0) rf_fail(RF_USAGE, "%s: no header that names columns", path);
  fit_to_rows(pool, reader, &header);
  return header;
}
