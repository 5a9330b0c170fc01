#define VIF_INIT fv_vif_init_avx2
#include "metrics/vif/x86_band.h"
