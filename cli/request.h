/* The models, metrics and gates that a command line asks for, from option strings and presets. */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include <fovea/report.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum { MAX_MODELS = 32, MAX_METRICS = 32, MAX_OPTIONS = 64, MAX_GATES = 32 };

typedef struct Overload {
    const char *metric, *key, *value;
} Overload;

typedef struct ModelRequest {
    char *storage; /* of all the strings */
    FoveaModelParams params;
    Overload overloads[MAX_OPTIONS];
    int overload_count;
} ModelRequest;

typedef struct MetricRequest {
    char *name; /* also the storage of the options */
    FoveaOption options[MAX_OPTIONS];
    int option_count;
} MetricRequest;

/* Starts zeroed. */
typedef struct Request {
    ModelRequest models[MAX_MODELS];
    int model_count;
    MetricRequest metrics[MAX_METRICS];
    int metric_count;
    bool match_depth;
    FoveaGate gates[MAX_GATES]; /* each owns its name */
    int gate_count;
} Request;

/* Sets the message and returns false, which is how the command's functions fail. */
bool fail(FoveaError *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "version=vmaf_v0.6.1:name=phone:enable_transform:vif.vif_enhn_gain_limit=1" */
bool request_model(Request *request, const char *text, FoveaError *error);
/* "psnr=enable_mse=true:enable_chroma=false" */
bool request_metric(Request *request, const char *text, FoveaError *error);
/* `family` is "aom_ctc" or "nflx_ctc". */
bool request_preset(Request *request, const char *family, const char *version, FoveaError *error);
/* "vmaf.p5=85" */
bool request_gate(Request *request, const char *text, FoveaError *error);
void request_free(Request *request);

#endif
