#include "engine/source/files/locate.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/base/log.h"
#include "engine/base/system.h"
#include "engine/source/files/formats.h"

static const char digits[] = "0123456789";

const char *table_stem(const TableRequest *request) {
  if (request->file) return request->file;
  return request->table->file ? request->table->file : request->table->name;
}

const char *folder_of(RfPool *pool, const char *path) {
  return is_folder(path) ? path : parent_folder(pool, path);
}

static size_t stem_length(Readers readers, const char *name) {
  const char *ending = format_ending(readers, name);
  if (ending) return strlen(name) - strlen(ending);
  const char *dot = strrchr(name, '.');
  return dot ? (size_t)(dot - name) : strlen(name);
}

static const char *in_folder(RfPool *pool, const char *folder, const char *name) {
  return rf_text(pool, "%s%s%s", folder, rf_ends_with(folder, "/") ? "" : "/", name);
}

const char *locate_table(RfPool *pool, Readers readers, const char *folder, const char *stem) {
  RfPool *scratch = rf_pool_new(pool);
  const char *base = in_folder(scratch, folder, stem);
  const char *found = NULL;
  const RfNames endings = rf_ends_with(stem, ".txt") ? rf_split_text(scratch, ".txt .gz", " ")
                                                     : format_endings(scratch, readers);
  for (int i = 0; i < endings.count; i++) {
    const char *ending = endings.items[i];
    // YAML may name a file with its ending.
    const char *path = rf_ends_with(stem, ending) ? base : rf_text(scratch, "%s%s", base, ending);
    if (!is_file(path)) continue;
    // People keep the file that they converted beside the result.
    if (found && is_builtin_format(found) && !is_builtin_format(path)) {
      notice("%s is read, and not %s", found, path);
      continue;
    }
    if (found) rf_fail(RF_USAGE, "both %s and %s are there; keep one of them", found, path);
    found = rf_text(pool, "%s", path);
  }
  rf_pool_free(scratch);
  return found;
}

void fail_no_table(RfPool *pool, Readers readers, const char *folder, const char *stem,
                   const char *advice) {
  const char *unreadable = unreadable_file(pool, readers, in_folder(pool, folder, stem));
  if (unreadable) rf_fail(RF_USAGE, "%s", unreadable);
  RfNames endings = format_endings(pool, readers);
  const char *last = endings.items[--endings.count];
  rf_fail(RF_USAGE, "%s: no table '%s' (%s%s or %s%s)%s", folder, stem, stem,
          rf_join_names(pool, endings, rf_text(pool, ", %s", stem)), stem, last, advice);
}

void warn_of_unreadable(RfPool *pool, Readers readers, const char *folder, const char *stem) {
  const char *unreadable = unreadable_file(pool, readers, in_folder(pool, folder, stem));
  if (unreadable) warning("going on without %s", unreadable);
}

static bool is_static_file(Readers readers, const char *path, int n_tables,
                           const TableRequest *tables) {
  const char *name = basename(path);
  for (const TableRequest *request = tables; request < tables + n_tables; request++) {
    const char *stem = table_stem(request);
    if (request->table->kind == FILE_EVENTS || strncmp(name, stem, strlen(stem)) != 0) continue;
    readers.binary = request->table->binary;
    const char *rest = name + strlen(stem);
    if (!*rest || rf_same_text(rest, ".gz") || rf_same_text(rest, format_ending(readers, name)))
      return is_file(path);
  }
  return false;
}

RfNames event_inputs(RfPool *pool, Readers readers, RfNames inputs, int n_tables,
                     const TableRequest *tables) {
  RfNames others = {0}, folders = {0}, named = {0}, events = {0};
  for (int i = 0; i < inputs.count; i++)
    if (is_static_file(readers, inputs.items[i], n_tables, tables))
      rf_add_name(pool, &folders, folder_of(pool, inputs.items[i]));
    else
      rf_add_name(pool, &others, inputs.items[i]);
  // Nothing in a binary file says what it is, so in such a folder its name must.
  const char *stem = table_stem(tables);
  for (int i = 0; i < others.count && tables->table->binary; i++) {
    const char *path = others.items[i], *folder = folder_of(pool, path);
    if (strstr(basename(path), stem) && is_file(path) && rf_find_name(folders, folder) >= 0)
      rf_add_name(pool, &named, folder);
  }
  for (int i = 0; i < others.count; i++) {
    const char *path = others.items[i];
    if (rf_find_name(named, folder_of(pool, path)) >= 0 && is_file(path) &&
        !strstr(basename(path), stem))
      notice("%s is not read, since it has no '%s' in its name", path, stem);
    else
      rf_add_name(pool, &events, path);
  }
  return events.count ? events : inputs;
}

// The files of a set are FOLDER/PREFIX TABLE SUFFIX.ENDING.
typedef struct {
  int input;
  const char *folder, *prefix, *suffix;
  bool lone;          // one file, whose name does not say what table it is
  const char **paths; // those that the user named
} Pattern;

typedef struct {
  RfPool *pool;
  Readers readers;
  int n_tables;
  const TableRequest *tables;
  int n_inputs, n_patterns;
  Pattern *patterns;
} Locator;

static bool is_joint(char c) { return c == '-' || c == '_' || c == '.'; }

// Whether a file's name has this word in it; sets what stands around it.
static bool split_name(const Locator *locator, const char *name, const char *word,
                       Pattern *pattern) {
  RfPool *pool = locator->pool;
  const char *stem = rf_text(pool, "%.*s", (int)stem_length(locator->readers, name), name);
  for (const char *at = stem; *word && (at = strstr(at, word)); at++) {
    const char *after = at + strlen(word);
    if ((at > stem && !is_joint(at[-1])) || (*after && !is_joint(*after))) continue;
    pattern->prefix = rf_text(pool, "%.*s", (int)(at - stem), stem);
    pattern->suffix = after;
    return true;
  }
  return false;
}

// The length of "event000001005" or "7" at the start of a string, or 0.
static size_t numbered_word(const char *string) {
  size_t letters = 0;
  while (isalpha((unsigned char)string[letters])) letters++;
  if (letters && is_joint(string[letters])) letters++;
  const size_t n_digits = strspn(string + letters, digits);
  return n_digits ? letters + n_digits : 0;
}

// As event000001005-hits, hits_7 or hits_000000-001000.
static bool is_numbered(const Pattern *pattern, bool ranges) {
  const char *prefix = pattern->prefix, *suffix = pattern->suffix;
  if (*prefix) return !*suffix && numbered_word(prefix) && !prefix[numbered_word(prefix) + 1];
  if (!*suffix || !numbered_word(suffix + 1)) return false;
  const char *rest = suffix + 1 + numbered_word(suffix + 1);
  return !*rest || (ranges && *rest == '-' && !rest[1 + strspn(rest + 1, digits)]);
}

static int64_t last_number(const char *string) {
  int64_t number = 0;
  while (*(string += strcspn(string, digits))) {
    number = strtoll(string, NULL, 10);
    string += strspn(string, digits);
  }
  return number;
}

static Pattern *add_pattern(Locator *locator, Pattern pattern) {
  pattern.input = locator->n_inputs;
  pattern.paths = NEW(locator->pool, const char *, locator->n_tables);
  Pattern *added = APPEND(locator->pool, locator->patterns, locator->n_patterns);
  *added = pattern;
  return added;
}

static int by_version(const void *a, const void *b) {
  return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static RfNames list_by_number(RfPool *pool, const char *folder) {
  const RfNames names = list_folder(pool, folder, "");
  if (names.count) qsort(names.items, (size_t)names.count, sizeof *names.items, by_version);
  return names;
}

// Either those of the library's own formats, or the others.
static void add_numbered_files(Locator *locator, const char *folder, const char *stem,
                               bool builtin) {
  const RfNames names = list_by_number(locator->pool, folder);
  for (int i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    Pattern pattern = {.folder = folder};
    if (format_ending(locator->readers, name) && is_builtin_format(name) == builtin &&
        split_name(locator, name, stem, &pattern) && is_numbered(&pattern, !builtin))
      add_pattern(locator, pattern);
  }
}

// ACTS and ColliderML keep each table's Parquet files in a folder of that table's name.
static void add_table_folder(Locator *locator, const char *folder, const char *stem) {
  const RfNames names = list_by_number(locator->pool, folder);
  for (int i = 0; i < names.count; i++) {
    const char *name = names.items[i];
    if (!format_ending(locator->readers, name) || is_builtin_format(name)) continue;
    Pattern pattern = {.folder = folder, .prefix = name, .suffix = ""};
    pattern.lone = !split_name(locator, name, stem, &pattern);
    add_pattern(locator, pattern)->paths[0] = in_folder(locator->pool, folder, name);
  }
}

static bool is_named(RfPool *pool, const char *folder, const char *name) {
  return is_folder(folder) && rf_same_text(basename(absolute_path(pool, folder)), name);
}

static void add_folder(Locator *locator, const char *folder) {
  const char *stem = table_stem(&locator->tables[0]);
  const int before = locator->n_patterns;
  if (!locate_table(locator->pool, locator->readers, folder, stem)) {
    const char *own =
        is_named(locator->pool, folder, stem) ? folder : in_folder(locator->pool, folder, stem);
    add_numbered_files(locator, folder, stem, true);
    if (locator->n_patterns == before) add_numbered_files(locator, folder, stem, false);
    if (locator->n_patterns == before && is_folder(own)) add_table_folder(locator, own, stem);
  }
  if (locator->n_patterns == before)
    add_pattern(locator, (Pattern){.folder = folder, .prefix = "", .suffix = ""});
  locator->n_inputs++;
}

// The table with the longest name that is a word of the file's name, or -1.
static int named_table(const Locator *locator, const char *name, Pattern *pattern) {
  int found = -1;
  for (int table = 0; table < locator->n_tables - 1; table++) {
    const char *stem = table_stem(&locator->tables[table]);
    if ((found < 0 || strlen(stem) > strlen(table_stem(&locator->tables[found]))) &&
        split_name(locator, name, stem, pattern))
      found = table;
  }
  return found;
}

// A glob also brings files that begin no set: event0001-cells.csv, which no source reads, beside
// event0001-hits.csv; and events.csv beside hits.csv.
static bool is_mere_sibling(const Locator *locator, const char *path) {
  const char *name = basename(path), *events = table_stem(&locator->tables[locator->n_tables - 1]);
  const size_t whole = stem_length(locator->readers, name), length = numbered_word(name);
  const bool lists_events = whole == strlen(events) && strncmp(name, events, whole) == 0;
  if (!lists_events && (!length || !is_joint(name[length]) || whole <= length + 1)) return false;
  const char *stem = rf_text(locator->pool, "%.*s%s", lists_events ? 0 : (int)length + 1, name,
                             table_stem(&locator->tables[0]));
  return locate_table(locator->pool, locator->readers, folder_of(locator->pool, path), stem) !=
         NULL;
}

// The set to which a file of this table belongs, if one of its other files was named before.
static Pattern *find_pattern(const Locator *locator, const Pattern *like, int table) {
  for (int i = locator->n_patterns - 1; i >= 0; i--) {
    Pattern *pattern = &locator->patterns[i];
    if (!pattern->lone && !pattern->paths[table] && rf_same_text(pattern->prefix, like->prefix) &&
        rf_same_text(pattern->suffix, like->suffix) && rf_same_text(pattern->folder, like->folder))
      return pattern;
  }
  return NULL;
}

static void add_file(Locator *locator, const char *path, bool among_others) {
  const char *name = basename(path);
  Pattern like = {.folder = folder_of(locator->pool, path)};
  int table = named_table(locator, name, &like);
  if (table < 0) {
    if (among_others && is_mere_sibling(locator, path)) return;
    table = 0;
    like.lone = true;
    like.prefix = rf_text(locator->pool, "%.*s", (int)stem_length(locator->readers, name), name);
    like.suffix = "";
  }
  Pattern *pattern = like.lone ? NULL : find_pattern(locator, &like, table);
  if (!pattern) {
    pattern = add_pattern(locator, like);
    locator->n_inputs++;
  }
  pattern->paths[table] = path;
}

// Branches such as truth_energy make no table `truth`, unless YAML speaks of it.
static bool is_inside(RfPool *pool, Readers readers, const char *path,
                      const TableRequest *request) {
  RfNames columns;
  if (!file_has_table(pool, readers, path, table_stem(request), &columns)) return false;
  if (!request->table->optional || request->file || request->n_columns) return true;
  const RfTableType *type = request->table->type;
  const RfNames required = rf_same_text(request->table->required, "*")
                               ? rf_column_names(pool, type, rf_column_set(type, "*"))
                               : rf_split_text(pool, request->table->required, " ");
  for (int i = 0; i < required.count; i++) {
    if (find_wanted(columns, &(WantedColumn){.names = {1, &required.items[i]}}) >= 0) continue;
    if (!rf_same_text(required.items[i], "event"))
      notice("%s: '%s' has no column '%s'; going on without it", path, table_stem(request),
             required.items[i]);
    return false;
  }
  return true;
}

// A table that is not beside the main one may be in the same file, or in a folder of its own.
static const char *locate_elsewhere(RfPool *pool, const Locator *locator, const Pattern *pattern,
                                    const char *main_file, const TableRequest *request) {
  const char *table = table_stem(request);
  if (is_builtin_format(main_file)) return NULL;
  if (is_inside(locator->pool, locator->readers, main_file, request)) return main_file;
  if (!is_named(locator->pool, pattern->folder, table_stem(&locator->tables[0]))) return NULL;
  const char *folder =
      in_folder(locator->pool, pattern->folder, rf_text(locator->pool, "../%s", table));
  const char *stem =
      pattern->lone ? basename(main_file)
                    : rf_text(locator->pool, "%s%s%s", pattern->prefix, table, pattern->suffix);
  return locate_table(pool, locator->readers, folder, stem);
}

static FileSet complete_set(RfPool *pool, const Locator *locator, const Pattern *pattern) {
  FileSet set = {.input = pattern->input,
                 .number =
                     last_number(rf_text(locator->pool, "%s %s", pattern->prefix, pattern->suffix)),
                 .paths = NEW(pool, const char *, locator->n_tables)};
  for (int table = 0; table < locator->n_tables; table++) {
    const TableRequest *request = &locator->tables[table];
    const char *stem =
        rf_text(locator->pool, "%s%s%s", pattern->prefix, table_stem(request), pattern->suffix);
    const char *path = pattern->paths[table];
    if (!path && !pattern->lone) path = locate_table(pool, locator->readers, pattern->folder, stem);
    if (!path && set.paths[0])
      path = locate_elsewhere(pool, locator, pattern, set.paths[0], request);
    if (path) {
      set.paths[table] = rf_text(pool, "%s", path);
      continue;
    }
    if (request->table->optional) {
      if (table < locator->n_tables - 1)
        warn_of_unreadable(locator->pool, locator->readers, pattern->folder, stem);
      continue;
    }
    if (pattern->lone)
      rf_fail(RF_USAGE, "%s: table '%s' is needed too; give a folder that has both",
              pattern->paths[0], table_stem(request));
    fail_no_table(pool, locator->readers, pattern->folder, stem, "");
  }
  return set;
}

const FileSet *locate_file_sets(RfPool *pool, Readers readers, RfNames inputs, int n_tables,
                                const TableRequest *tables, int *count) {
  readers.binary = tables[0].table->binary;
  Locator locator = {
      .pool = rf_pool_new(pool), .readers = readers, .n_tables = n_tables, .tables = tables};
  for (int i = 0; i < inputs.count; i++) {
    const char *path = inputs.items[i];
    if (access(path, F_OK) != 0) rf_fail(RF_USAGE, "%s: %s", path, strerror(errno));
    if (is_folder(path))
      add_folder(&locator, path);
    else
      add_file(&locator, path, inputs.count > 1);
  }
  if (locator.n_patterns == 0)
    rf_fail(RF_USAGE, "no input has the table '%s'; give it with -i", table_stem(&tables[0]));
  FileSet *sets = NEW(pool, FileSet, locator.n_patterns);
  for (int i = 0; i < locator.n_patterns; i++)
    sets[i] = complete_set(pool, &locator, &locator.patterns[i]);
  *count = locator.n_patterns;
  rf_pool_free(locator.pool);
  return sets;
}
