// The maths functions of later SQLite versions, with their results: NULL for an argument that is no
// number, and for NaN.
#include <math.h>

#include "engine/store/sql.h"

typedef struct {
  const char *name;
  double (*unary)(double);
  double (*binary)(double, double);
} Function;

static double natural_log(double x) { return x > 0 ? log(x) : (double)NAN; }

static const Function functions[] = {
    {"sqrt", sqrt, NULL},   {"exp", exp, NULL},   {"ln", natural_log, NULL},
    {"sin", sin, NULL},     {"cos", cos, NULL},   {"tan", tan, NULL},
    {"asin", asin, NULL},   {"acos", acos, NULL}, {"atan", atan, NULL},
    {"sinh", sinh, NULL},   {"cosh", cosh, NULL}, {"tanh", tanh, NULL},
    {"asinh", asinh, NULL}, {"pow", NULL, pow},   {"power", NULL, pow},
    {"atan2", NULL, atan2}};

static void evaluate(sqlite3_context *context, int count, sqlite3_value **arguments) {
  const Function *function = sqlite3_user_data(context);
  for (int i = 0; i < count; i++) {
    const int type = sqlite3_value_numeric_type(arguments[i]);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
  }
  const double x = sqlite3_value_double(arguments[0]);
  sqlite3_result_double(context, function->unary
                                     ? function->unary(x)
                                     : function->binary(x, sqlite3_value_double(arguments[1])));
}

void db_add_maths(sqlite3 *db) {
  for (const Function *function = functions; function < functions + COUNT_OF(functions); function++)
    if (sqlite3_create_function(db, function->name, function->unary ? 1 : 2,
                                SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                                (void *)function, evaluate, NULL, NULL) != SQLITE_OK)
      db_fail(db);
}
