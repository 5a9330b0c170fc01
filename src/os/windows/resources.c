/* The cores and memory that this process may use, and the name of the system. */
#include "os/resources.h"

#include "os/cpu.h"
#include "os/library.h"
#include "os/windows/win32.h"

int fv_cpu_cores(void)
{
    /* A mask describes at most 64 cores, so it counts only where somebody has narrowed it. */
    DWORD_PTR allowed, all;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed != all)
        return __builtin_popcountll(allowed);
    const DWORD cores = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return cores ? (int)cores : 1;
}

bool fv_describe_system(char *text, size_t size)
{
    /* GetVersionEx() would answer "Windows 8" to a program without a manifest. */
    LONG(WINAPI * get_version)(OSVERSIONINFOW *) =
        fv_library_symbol(GetModuleHandleW(L"ntdll.dll"), "RtlGetVersion");
    OSVERSIONINFOW version = {sizeof(version)};
    return get_version && get_version(&version) == 0 &&
           snprintf(text, size, "Windows %lu.%lu.%lu, x86_64", version.dwMajorVersion,
                    version.dwMinorVersion, version.dwBuildNumber) > 0;
}

int64_t fv_memory_limit(void)
{
    MEMORYSTATUSEX memory = {sizeof(memory)};
    GlobalMemoryStatusEx(&memory);
    return (int64_t)memory.ullTotalPhys;
}
