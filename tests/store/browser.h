// Opens report.html in Chromium, and tells what it shows.
#pragma once

void need_chromium(void);

// What the script tests/store/PROBE finds, with these further statements. Fails if the page has an
// error, or loads anything.
const char *browse(const char *probe, const char *steps);

// Each of the lines is somewhere in what was found.
void assert_lines(const char *found, const char *lines);
