/* Compares and times a metric's vector functions, one by one, against plain C. */
#ifndef FV_TESTS_METRICS_TIERS_H
#define FV_TESTS_METRICS_TIERS_H

#include "selftest/sweep.h"

/* The path of this program, whose symbols give the functions their names. */
extern const char *tiers_program;

/* Fails, naming the tier and the function, unless each gives the trial's totals. `label` tells
 * which trial it is. Returns how many functions there were. */
int compare_tiers(const Trial *trial, const char *label);
/* Fails unless `count` encodes of the trial's reference, measured together on each tier, get the
 * totals that plain C gives each alone. */
void compare_shared_encodes(const Trial *trial, int count);
/* Prints the time of each tier at 1080p, and what each of its functions saves. */
void time_tiers(const TestOptions *sets);
/* The name of an entry of the table that `cpu_flags` give, or its number if `nm` cannot tell. */
const char *function_name(const Pass *pass, const Metric *metric, unsigned cpu_flags, int index);

#endif
