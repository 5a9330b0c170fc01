/* DLLs that are loaded at run time. None is looked for in the current folder or on the PATH, where
 * a download could pose as a driver. */
#include "os/library.h"

#include <string.h>

#include "os/windows/win32.h"

enum { LINK_DEPTH = 2 }; /* the program's DLLs, and theirs */

static _Thread_local char last_error[512];

static void *note_failure(void)
{
    const DWORD code = GetLastError();
    const char *reason = strerror(fv_last_errno());
    if (code == ERROR_MOD_NOT_FOUND)
        reason = "it, or a DLL that it needs, was not found";
    else if (code == ERROR_PROC_NOT_FOUND)
        reason = "it, or a DLL that it needs, lacks a function";
    else if (code == ERROR_BAD_EXE_FORMAT)
        reason = "it is no DLL for this processor";
    snprintf(last_error, sizeof(last_error), "%s (Windows error %lu)", reason, code);
    return NULL;
}

/* A pinned module stays until the process ends. */
static HMODULE pin(HMODULE module)
{
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (const wchar_t *)module, &module);
    return module;
}

static HMODULE load_path(const char *path)
{
    wchar_t native[PATH_SIZE];
    if (fv_to_native_path(path, native) != 0)
        return NULL;
    return LoadLibraryExW(native, NULL,
                          LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

/* Looks beside this code, then beside the program and in the system's folder. */
static HMODULE load_name(const char *name)
{
    char folder[PATH_SIZE], path[PATH_SIZE];
    HMODULE module = NULL;
    if (fv_find_own_folder(folder) &&
        snprintf(path, sizeof(path), "%s\\%s", folder, name) < PATH_SIZE)
        module = load_path(path);
    return module ? module : LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

void *fv_library_open(const char *name)
{
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a bad DLL opens a dialog box */
    HMODULE module = strpbrk(name, "/\\") ? load_path(name) : load_name(name);
    void *library = module ? pin(module) : note_failure();
    SetThreadErrorMode(mode, NULL);
    return library;
}

void *fv_library_open_loaded(const char *name)
{
    HMODULE module;
    return GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN, name, &module) ? module : NULL;
}

void fv_library_close(void *library)
{
    (void)library;
}

void *fv_library_symbol(void *library, const char *name)
{
    void *address = (void *)GetProcAddress(library, name);
    return address ? address : note_failure();
}

const char *fv_library_error(void)
{
    return last_error;
}

/* Looks in the module, and then in the DLLs of its table of imports. */
static void *find_linked(HMODULE module, const char *name, int depth)
{
    void *found = (void *)GetProcAddress(module, name);
    const char *base = (const char *)module;
    const IMAGE_NT_HEADERS *headers = (const void *)(base + ((IMAGE_DOS_HEADER *)module)->e_lfanew);
    const DWORD table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    if (!table || !depth)
        return found;
    for (const IMAGE_IMPORT_DESCRIPTOR *entry = (const void *)(base + table); entry->Name && !found;
         entry++) {
        HMODULE imported = GetModuleHandleA(base + entry->Name);
        if (imported)
            found = find_linked(imported, name, depth - 1);
    }
    return found;
}

void *fv_process_symbol(const char *name)
{
    return find_linked(GetModuleHandleW(NULL), name, LINK_DEPTH);
}

bool fv_find_own_folder(char folder[PATH_SIZE])
{
    static const wchar_t anchor = 0;
    HMODULE module;
    wchar_t native[PATH_SIZE];
    char path[PATH_SIZE];
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                            &anchor, &module) ||
        !GetModuleFileNameW(module, native, PATH_SIZE) || fv_from_native_path(native, path) != 0 ||
        fv_real_path(path, folder) != 0)
        return false;
    char *separator = strrchr(folder, '\\');
    if (separator)
        *separator = '\0';
    return separator != NULL;
}
