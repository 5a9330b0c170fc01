#define VIF_INIT fv_vif_init_avx512
#include "metrics/vif/x86_band.h"
