/* Contrast sensitivity functions (CSF): the weight of each wavelet band, by how well the eye sees
 * it. */
#ifndef FV_METRICS_ADM_CSF_H
#define FV_METRICS_ADM_CSF_H

#include <stdbool.h>

typedef struct Viewing {
    double distance; /* in display heights */
    int height;      /* of the display, in pixels */
} Viewing;

/* Pixels per degree of visual angle. */
float fv_csf_resolution(Viewing viewing);

/* Watson's visibility thresholds for wavelet quantisation noise. */
float fv_csf_watson(Viewing viewing, int scale, bool diagonal);
/* Barten's model at 100 cd/m^2, times `factor`. */
float fv_csf_barten(Viewing viewing, int scale, double factor);
/* One of two blends (0 or 1) of those, or a negative value if it is not tabulated for `viewing`. */
float fv_csf_blend(int blend, Viewing viewing, int scale, bool diagonal);

#endif
