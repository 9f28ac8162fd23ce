#include "engine/cli/progress.h"

#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "engine/cli/grid.h"

typedef struct {
  void (*cancel)(void *work);
  void *work;
  double began, last_drawn;
  bool drawn;
} Follower;

static const Follower *_Atomic followed;

static void cancel_work(int signal) {
  (void)signal;
  const Follower *follower = followed;
  if (follower) follower->cancel(follower->work);
}

static void catch_signals(const Follower *follower) {
  followed = follower;
  const struct sigaction action = {.sa_handler = cancel_work,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

double clock_seconds(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// A line that wraps could not be drawn over, so it stays short of the last column.
static int room_in_line(void) {
  const int width = terminal_width(stderr);
  return (width > 0 ? width : 80) - 1;
}

static void draw_bar(Follower *follower, double done, double all) {
  enum { WIDEST = 30, NARROWEST = 5 };
  const double now = clock_seconds(), rate = done / (now - follower->began);
  if (now < follower->last_drawn + 0.1) return;
  follower->last_drawn = now;
  follower->drawn = true;
  char figures[128], bar[WIDEST + 1] = "";
  const int room = room_in_line();
  int width = room - (int)strlen("[] ") -
              snprintf(figures, sizeof figures, "%.0f/%.0f events, %.0f/s, %.0f s left", done, all,
                       rate, (all - done) / rate);
  if (width > WIDEST) width = WIDEST;
  for (int i = 0; i < width; i++) bar[i] = i < width * done / all ? '#' : '-';
  if (width < NARROWEST)
    fprintf(stderr, "\r%.*s\033[K", room, figures);
  else
    fprintf(stderr, "\r[%s] %s\033[K", bar, figures);
}

static void erase(Follower *follower) {
  if (follower->drawn) fputs("\r\033[K", stderr);
  follower->drawn = false;
}

static void show_progress(void *user, const char *what, int64_t done, int64_t total) {
  Follower *follower = user;
  if (what && !followed) {
    catch_signals(follower);
    follower->began = follower->last_drawn = clock_seconds();
  }
  if (!what) erase(follower);
  if (!what || done == 0 || !isatty(STDERR_FILENO)) return;
  if (rf_same_text(what, "events")) {
    draw_bar(follower, (double)done, (double)total);
    return;
  }
  char line[128];
  snprintf(line, sizeof line, "%s %lld of %lld",
           rf_same_text(what, "training points") ? "Training: point"
           : rf_same_text(what, "test points")   ? "Testing the front: point"
                                                 : "Point",
           (long long)done, (long long)total);
  fprintf(stderr, "\r\033[K%.*s", room_in_line(), line);
  follower->drawn = true;
}

static void stop_following(void *follower) {
  followed = NULL;
  erase(follower);
}

void follow_work(RfPool *pool, RfContext *context, void (*cancel)(void *work), void *work) {
  Follower *follower = NEW(pool, Follower, 1);
  *follower = (Follower){.cancel = cancel, .work = work};
  rf_pool_defer(pool, stop_following, follower);
  rf_context_progress(context, show_progress, follower);
}
