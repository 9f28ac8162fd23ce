#include "engine/tools/report/chosen_events.h"

#include "engine/source/feeds.h"

// An event of a whole tracker adds megabytes to the page.
enum { DEFAULT_EVENTS = 5, MOST_EVENTS = 100 };

RfNames finished_events(RfPool *pool, StoredRun run, RfNames events) {
  return db_names(pool, run.db,
                  "SELECT event FROM events WHERE run = %lld AND event IN (%s) AND status = 'done'",
                  run.run, rf_join_names(pool, events, ","));
}

static RfNames events_in_range(RfPool *pool, StoredRun run, const char *range) {
  int64_t low, high;
  if (!parse_range(range, &low, &high))
    rf_fail(RF_USAGE, "--event: expected event numbers and ranges, as in 0-7,12, but found '%.80s'",
            rf_printable(pool, range));
  const RfNames events = db_names(pool, run.db,
                                  "SELECT event FROM events WHERE run = %lld AND event BETWEEN %lld"
                                  " AND %lld ORDER BY event LIMIT %d",
                                  run.run, low, high, MOST_EVENTS + 1);
  if (finished_events(pool, run, events).count == 0)
    rf_fail(RF_USAGE, "--event: run %lld of %s has no finished event '%s'", (long long)run.run,
            run.path, range);
  return events;
}

static RfNames listed_events(RfPool *pool, StoredRun run, const char *ranges) {
  RfNames pieces = rf_split_text(pool, ranges, ", \n"), events = {0};
  if (pieces.count == 0) rf_add_name(pool, &pieces, ranges); // to be refused
  for (int i = 0; i < pieces.count; i++) {
    const RfNames found = events_in_range(pool, run, pieces.items[i]);
    for (int e = 0; e < found.count; e++)
      if (rf_find_name(events, found.items[e]) < 0) rf_add_name(pool, &events, found.items[e]);
    if (events.count > MOST_EVENTS)
      rf_fail(RF_USAGE, "--event: the display takes at most %d events; choose fewer", MOST_EVENTS);
  }
  return events;
}

RfNames choose_events(RfPool *pool, StoredRun run, const char *ranges, RfNames earlier) {
  if (ranges) return listed_events(pool, run, ranges);
  RfNames events = finished_events(pool, run, earlier);
  if (events.count == 0)
    events = db_names(pool, run.db,
                      "SELECT DISTINCT event FROM counts WHERE run = %lld AND name = 'rows' AND"
                      " value > 0 ORDER BY event LIMIT %d",
                      run.run, DEFAULT_EVENTS);
  if (events.count == 0)
    events =
        db_names(pool, run.db, "SELECT event FROM events WHERE run = %lld ORDER BY event LIMIT %d",
                 run.run, DEFAULT_EVENTS);
  return events;
}
