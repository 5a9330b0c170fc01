/* Support vector regression, from LIBSVM's text form and with its order of operations. */
#ifndef FV_MODEL_SVM_H
#define FV_MODEL_SVM_H

#include "util/common.h"

typedef enum SvmKernel { SVM_LINEAR, SVM_POLYNOMIAL, SVM_RBF, SVM_SIGMOID } SvmKernel;

typedef struct Svm {
    SvmKernel kernel;
    int degree;
    double gamma, coef0, rho;
    int dimensions, vectors;
    double *rows; /* per vector, its coefficient and then every dimension; for free() */
} Svm;

/* Needs the "C" locale. More than `max_vectors` give FOVEA_ERR_UNSUPPORTED, with no message. */
FoveaStatus fv_svm_parse(Svm *svm, const char *text, int dimensions, int max_vectors,
                         FoveaError *error);
double fv_svm_predict(const Svm *svm, const double *x);

#endif
