/* Gives the writers the verdicts and comparisons of fovea/compare.h. If one of those runs out of
 * memory, the output fails. */
#include "report/report.h"

static bool answered(Report *report, FoveaStatus status)
{
    writer_fail(&report->out, status);
    return status == FOVEA_OK;
}

bool fv_report_verdict(const Report *report, int subject, int index, FoveaVerdict *verdict)
{
    *verdict = (FoveaVerdict)FOVEA_VERDICT_INIT;
    if (subject == THE_LADDERS)
        return fovea_judge_ladders(&report->params, index, verdict) == FOVEA_OK;
    return fovea_judge_encode(&report->params, subject, index, verdict) == FOVEA_OK;
}

bool fv_report_change(Report *report, int encode, const char *score, FoveaChange *change)
{
    *change = (FoveaChange)FOVEA_CHANGE_INIT;
    return answered(report, fovea_change(&report->params, encode, score, FOVEA_POOL_MEAN, change));
}

bool fv_report_crossing(Report *report, int ladder, int index, FoveaCrossing *crossing)
{
    *crossing = (FoveaCrossing)FOVEA_CROSSING_INIT;
    return answered(report, fovea_bitrate_at(&report->params, ladder, index, crossing));
}

const char *fv_report_next_bd_rate(Report *report, BdCursor *cursor, FoveaBdRate *result)
{
    const FoveaReportParams *params = &report->params;
    *result = (FoveaBdRate)FOVEA_BD_RATE_INIT;
    for (; cursor->score < params->main_score_count; cursor->score++, cursor->ladder = 0) {
        const char *name = params->main_scores[cursor->score];
        const int ladder = cursor->ladder++;
        if (answered(report, cursor->against == AGAINST_BASELINE
                                 ? fovea_baseline_bd_rate(params, name, ladder, result)
                                 : fovea_anchor_bd_rate(params, name, ladder, result)))
            return name;
    }
    return NULL;
}

FoveaRungMark fv_report_mark(Report *report, int main_score, int encode)
{
    const FoveaReportParams *params = &report->params;
    const FoveaRungMark unknown = {FOVEA_PLACE_UNKNOWN, -1};
    if (report->out.status < 0 || main_score >= params->main_score_count)
        return unknown;
    FoveaRungMark **marks = &report->marks[main_score];
    if (!*marks) {
        *marks = calloc((size_t)params->run_count, sizeof(**marks));
        if (!*marks) {
            writer_fail(&report->out, FOVEA_ERR_MEMORY);
            return unknown;
        }
        if (!answered(report, fovea_mark_rungs(params, params->main_scores[main_score], *marks)))
            return unknown;
    }
    return (*marks)[encode];
}

int fv_report_ranking_score(const Report *report)
{
    const FoveaReportParams *params = &report->params;
    int index = 0;
    while (index < params->main_score_count &&
           !fv_set_direction(params, params->main_scores[index]))
        index++;
    return index;
}
