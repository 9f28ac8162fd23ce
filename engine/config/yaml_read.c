// Builds a Value from libyaml's events, and refuses what libyaml lets through: repeated keys,
// cyclic or explosive aliases, deep nesting and forgotten values.
#include <string.h>
#include <yaml.h>

#include "engine/base/system.h"
#include "engine/config/value.h"

enum { MAX_FILE_BYTES = 1000000, MAX_DEPTH = 32, MAX_VALUES = 100000, MAX_KEYS = 4096 };

typedef struct {
  const Value *value;
  int n_values, depth; // as expanded
} Parsed;

typedef struct {
  const char *name;
  Parsed parsed;
} Anchor;

typedef struct {
  RfPool *pool;
  const char *origin;
  bool numbered;
  yaml_parser_t parser;
  yaml_event_t event;
  int n_anchors;
  Anchor *anchors;
} Reader;

static const char *place_at(const Reader *reader, yaml_mark_t mark) {
  return reader->numbered ? rf_text(reader->pool, "%s:%zu", reader->origin, mark.line + 1)
                          : reader->origin;
}

// These faults cannot be seen in an editor.
static const char *advice_on_blanks(const yaml_parser_t *parser) {
  if (parser->buffer.pointer && *parser->buffer.pointer == '\t')
    return "; indent with spaces, not tabs";
  if (strstr((const char *)parser->input.string.start, "\xc2\xa0"))
    return "; replace the file's no-break spaces with plain ones";
  return "";
}

static yaml_event_type_t advance(Reader *reader) {
  const yaml_parser_t *parser = &reader->parser;
  yaml_event_delete(&reader->event);
  if (yaml_parser_parse(&reader->parser, &reader->event)) return reader->event.type;
  if (parser->error == YAML_MEMORY_ERROR) rf_fail(RF_FAILED, "out of host memory");
  yaml_mark_t mark = parser->problem_mark;
  if (parser->error == YAML_READER_ERROR) {
    for (size_t i = 0; i < parser->problem_offset; i++)
      mark.line += parser->input.string.start[i] == '\n';
    rf_fail(RF_USAGE, "%s: %s; save the file as UTF-8", place_at(reader, mark), parser->problem);
  }
  rf_fail(RF_USAGE, "%s: not valid YAML: %s%s%s%s", place_at(reader, mark), parser->problem,
          parser->context ? " " : "", parser->context ? parser->context : "",
          advice_on_blanks(parser));
}

static Parsed read_value(Reader *reader, int depth);

static const Value *read_child(Reader *reader, Parsed *parent, int depth) {
  const Parsed child = read_value(reader, depth + 1);
  parent->n_values += child.n_values;
  if (child.depth >= parent->depth) parent->depth = child.depth + 1;
  if (parent->n_values > MAX_VALUES)
    rf_fail(RF_USAGE, "%s: more than the limit of %d values, with aliases expanded",
            parent->value->place, MAX_VALUES);
  return child.value;
}

// Keys that the map has itself win, then those of the earlier sources.
static void apply_merge_key(RfPool *pool, Value *map, const Value *sources) {
  sources = as_list(pool, sources);
  for (int s = 0; s < count_of(sources); s++) {
    const Value *source = expect_map(sources->members[s].value, "<<");
    for (int i = 0; i < source->count; i++)
      if (!find_member(map, source->members[i].key))
        *APPEND(pool, map->members, map->count) = source->members[i];
  }
}

static Parsed read_map(Reader *reader, const char *place, int depth) {
  Value *map = new_value(reader->pool, VALUE_MAP, place);
  Parsed parsed = {map, 1, 1};
  const Value *merged = NULL;
  while (advance(reader) != YAML_MAPPING_END_EVENT) {
    const Value *key = read_child(reader, &parsed, depth);
    if (!key->text) rf_fail(RF_USAGE, "%s: a key must be a name", key->place);
    const MapEntry *twin = find_member(map, key->text);
    const bool merges = rf_same_text(key->text, "<<") && !key->quoted;
    if (twin || (merges && merged))
      rf_fail(RF_USAGE, "%s: '%.80s' is given twice (also at %s)", key->place, key->text,
              twin ? twin->place : merged->place);
    if (map->count == MAX_KEYS)
      rf_fail(RF_USAGE, "%s: more than the limit of %d keys in a map", key->place, MAX_KEYS);
    advance(reader);
    const Value *value = read_child(reader, &parsed, depth);
    if (merges) {
      merged = value;
    } else if (value->kind != VALUE_NULL || *value->text) {
      *APPEND(reader->pool, map->members, map->count) = (MapEntry){key->text, key->place, value};
    } else if (!rf_has_word("description shared nodes inputs params simulation tables",
                            key->text)) {
      const Value *before = map->count ? map->members[map->count - 1].value : NULL;
      if (before && before->kind == VALUE_SCALAR && !before->quoted && strchr(before->text, '('))
        rf_fail(RF_USAGE, "%s: '%.80s' ends at a comma; an expression with one needs quotes",
                before->place, before->text);
      // A section may be left empty; elsewhere nothing would mean null, and remove something.
      rf_fail(RF_USAGE, "%s: '%.80s' has no value; write null to remove it, or {} to leave it",
              key->place, key->text);
    }
  }
  apply_merge_key(reader->pool, map, merged);
  return parsed;
}

static Parsed read_list(Reader *reader, const char *place, int depth) {
  Value *list = new_value(reader->pool, VALUE_LIST, place);
  Parsed parsed = {list, 1, 1};
  while (advance(reader) != YAML_SEQUENCE_END_EVENT)
    add_item(reader->pool, list, read_child(reader, &parsed, depth));
  return parsed;
}

static Parsed read_scalar(const Reader *reader, const char *place) {
  const char *content = rf_text(reader->pool, "%s", (const char *)reader->event.data.scalar.value);
  Value *scalar = new_scalar(reader->pool, content, place);
  scalar->quoted = reader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
  const yaml_char_t *tag = reader->event.data.scalar.tag;
  scalar->lost_bang = tag && *tag == '!' && !scalar->quoted;
  if (!scalar->quoted && (!*content || rf_has_word("null Null NULL ~", content)))
    scalar->kind = VALUE_NULL;
  return (Parsed){scalar, 1, 1};
}

// An anchor is known only once its value is complete, so an alias cannot form a cycle.
static Parsed read_alias(const Reader *reader, const char *place) {
  const char *name = (const char *)reader->event.data.alias.anchor;
  for (int i = reader->n_anchors - 1; i >= 0; i--)
    if (rf_same_text(reader->anchors[i].name, name)) return reader->anchors[i].parsed;
  rf_fail(RF_USAGE, "%s: the alias *%.80s has no complete anchor before it", place, name);
}

static void check_depth(int depth, const char *place) {
  if (depth > MAX_DEPTH)
    rf_fail(RF_USAGE, "%s: nested deeper than the limit of %d levels", place, MAX_DEPTH);
}

static Parsed read_value(Reader *reader, int depth) {
  const yaml_event_type_t type = reader->event.type;
  const char *place = place_at(reader, reader->event.start_mark);
  check_depth(depth, place);
  // Every kind of event begins with its anchor.
  const char *anchor = (const char *)reader->event.data.alias.anchor;
  anchor = anchor && type != YAML_ALIAS_EVENT ? rf_text(reader->pool, "%s", anchor) : NULL;
  const Parsed parsed = type == YAML_ALIAS_EVENT           ? read_alias(reader, place)
                        : type == YAML_MAPPING_START_EVENT ? read_map(reader, place, depth)
                        : type == YAML_SCALAR_EVENT        ? read_scalar(reader, place)
                                                           : read_list(reader, place, depth);
  check_depth(parsed.depth, place);
  if (anchor && reader->n_anchors == MAX_KEYS)
    rf_fail(RF_USAGE, "%s: more than the limit of %d anchors", place, MAX_KEYS);
  if (anchor) *APPEND(reader->pool, reader->anchors, reader->n_anchors) = (Anchor){anchor, parsed};
  return parsed;
}

static void close_reader(void *context) {
  Reader *reader = context;
  yaml_event_delete(&reader->event);
  yaml_parser_delete(&reader->parser);
}

const Value *parse_yaml(RfPool *pool, const char *yaml, const char *origin, bool numbered) {
  RfPool *scratch = rf_pool_new(pool);
  Reader *reader = NEW(scratch, Reader, 1);
  *reader = (Reader){.pool = pool, .origin = origin, .numbered = numbered};
  if (!yaml_parser_initialize(&reader->parser)) rf_fail(RF_FAILED, "out of host memory");
  rf_pool_defer(scratch, close_reader, reader);
  yaml_parser_set_input_string(&reader->parser, (const unsigned char *)yaml, strlen(yaml));
  const Value *document = new_value(pool, VALUE_NULL, origin);
  for (advance(reader); advance(reader) != YAML_STREAM_END_EVENT; advance(reader)) {
    advance(reader);
    const Value *next = read_value(reader, 1).value;
    if (next->kind == VALUE_NULL) continue;
    if (document->kind != VALUE_NULL)
      rf_fail(RF_USAGE, "%s: a second YAML document; remove the '---' before it", next->place);
    document = next;
  }
  rf_pool_free(scratch);
  return document;
}

const Value *read_yaml_file(RfPool *pool, const char *path) {
  return parse_yaml(pool, read_text_file(pool, path, MAX_FILE_BYTES), path, true);
}
