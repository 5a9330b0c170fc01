/* A host program that adopts its user's locale. It prints one half as the locale spells it, and
 * then all that the library writes about a clip. */
#include <locale.h>

#include "../workload.h"
#include "fovea/report.h"

int main(void)
{
    setlocale(LC_ALL, "");
    printf("%.1f\n", 0.5);

    FoveaContext *ctx = open_context("cpu", 2);
    assert_int_equal(request_workload(&(Workload){0}, ctx, NULL), FOVEA_OK);
    assert_ok(ctx, add_metric(ctx, "vif", "vif_enhn_gain_limit=1.25"));
    assert_int_equal(add_metric(ctx, "float_vif", "vif_prescale=0,5"), FOVEA_ERR_ARGUMENT);
    puts(fovea_error(ctx));
    const FoveaPicture like = {sizeof(like), SMALLEST_FOR_ALL, .frame_rate = {25, 1}};
    assert_ok(ctx, fovea_configure_like(ctx, &like, &like));
    assert_ok(ctx, score_pattern(ctx, SMALLEST_FOR_ALL, PATTERN_SCENE, 2));
    fflush(stdout);

    const FoveaRun run = {sizeof(run), ctx, .scores = fovea_scores(ctx)};
    const FoveaGate gate = {"vmaf", FOVEA_POOL_MEAN, 12.5};
    for (FoveaReportFormat format = 0; format <= FOVEA_REPORT_ENCODES_CSV; format++) {
        for (int precision = 0; precision <= 17; precision += 17) {
            const FoveaReportParams params = {sizeof(params), format,      precision,
                                              .fps = 2.5,     .run = &run, .gates = &gate,
                                              .gate_count = 1};
            assert_int_equal(fovea_report_save(run.scores, &params, "-", NULL), FOVEA_OK);
        }
    }
    fovea_close(&ctx);
    printf("\n%.1f\n", 0.5);
    return 0;
}
