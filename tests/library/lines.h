// Results as the example host prints them, and a database's in the same form.
#pragma once

// Appends a query's rows to a file, with all their digits.
void write_rows(const char *path, const char *database, const char *separator, const char *sql);

// Expects the printed results to hold just the events and rows of the database's last run.
void assert_same_results(const char *printed, const char *database);
