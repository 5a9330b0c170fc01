/* SHA-256 (FIPS 180-4), which identifies a model file in logs. */
#ifndef FV_MODEL_SHA256_H
#define FV_MODEL_SHA256_H

#include <stddef.h>

enum { SHA256_HEX_SIZE = 65 };

void fv_sha256_hex(char hex[SHA256_HEX_SIZE], const void *data, size_t size);

#endif
