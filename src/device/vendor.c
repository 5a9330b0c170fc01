#include "device/vendor.h"

#include <dlfcn.h>
#include <string.h>

void *fv_open_vendor_library(const char *name)
{
    /* Drivers start threads of their own, so their code must stay mapped. */
    return dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

const char *fv_import(void *library, const Import *imports, int count, void *table)
{
    for (int i = 0; i < count; i++) {
        void *address = dlsym(library, imports[i].name);
        if (!address)
            return imports[i].name;
        memcpy((char *)table + imports[i].offset, (void *)&address, sizeof(address));
    }
    return NULL;
}
