/* Looks up the functions of a vendor's library. */
#include "device/vendor.h"

#include <string.h>

const char *fv_import(void *library, const Import *imports, int count, void *table)
{
    for (int i = 0; i < count; i++) {
        void *address = fv_library_symbol(library, imports[i].name);
        if (!address)
            return imports[i].name;
        memcpy((char *)table + imports[i].offset, (void *)&address, sizeof(address));
    }
    return NULL;
}
