/* The cores and memory that this process may use, and the name of the system. */
#include "os/resources.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "os/cpu.h"

#ifdef __linux__
/* A container's CPU quota in cores, rounded up; 0 if it has none. */
static long quota_cores(void)
{
    char line[64];
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return 0;
    long quota = 0, period = 0;
    if (fgets(line, sizeof(line), file)) {
        char *rest;
        quota = strtol(line, &rest, 10);
        period = strtol(rest, NULL, 10);
    }
    fclose(file);
    return quota > 0 && period > 0 ? (quota + period - 1) / period : 0;
}
#endif

int fv_cpu_cores(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
        cores = CPU_COUNT(&allowed);
    const long quota = quota_cores();
    if (quota && quota < cores)
        cores = quota;
#endif
    return cores < 1 ? 1 : (int)cores;
}

bool fv_describe_system(char *text, size_t size)
{
    struct utsname host;
    return uname(&host) == 0 &&
           snprintf(text, size, "%s %s, %s", host.sysname, host.release, host.machine) > 0;
}

int64_t fv_memory_limit(void)
{
    int64_t limit = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (!file)
        return limit;
    char line[64];
    const int64_t allowed = fgets(line, sizeof(line), file) ? strtoll(line, NULL, 10) : 0;
    fclose(file);
    if (allowed > 0 && allowed < limit)
        limit = allowed;
    return limit;
}
