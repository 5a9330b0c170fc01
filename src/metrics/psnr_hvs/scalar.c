/* PSNR-HVS on the CPU: the walk over a frame, and the work on a run of blocks in plain C. */
#include "metrics/psnr_hvs/dct.h"
#include "metrics/psnr_hvs/psnr_hvs.h"

/* Transforms the block at column x, and returns its texture times its energy. */
ALWAYS_INLINE float transform_block(const Plane *plane, int x, const HvsTables *tables,
                                    int block[HVS_SIDE][HVS_SIDE], bool wide)
{
    int quadrant[2][2] = {{0}};
    uint32_t squares = 0;
    for (int j = 0; j < HVS_SIDE; j++) {
        int column[HVS_SIDE];
        UNROLL
        for (int i = 0; i < HVS_SIDE; i++) {
            column[i] = sample_at(plane_row(plane, i), x + j, wide);
            quadrant[i / 4][j / 4] += column[i];
            squares += column[i] * column[i];
        }
        hvs_dct(column);
        UNROLL
        for (int i = 0; i < HVS_SIDE; i++)
            block[i][j] = column[i];
    }
    for (int i = 0; i < HVS_SIDE; i++)
        hvs_dct(block[i]);

    float energy = 0;
    for (int i = 0; i < HVS_SIDE; i++) {
        float row = 0;
        for (int j = i; j < HVS_SIDE; j++)
            row += hvs_energy(block[i][j], j > i ? block[j][i] : 0, tables->masking[i][j]);
        energy += row;
    }
    return hvs_texture(quadrant[0][0], quadrant[0][1], quadrant[1][0], quadrant[1][1], squares) *
           energy;
}

ALWAYS_INLINE uint32_t weigh_run(const HvsRun *run, float base, HvsTerms *terms, bool wide)
{
    const HvsTables *tables = run->tables;
    uint32_t steps = 0;
    for (int block = 0; block < run->blocks; block++) {
        int ref[HVS_SIDE][HVS_SIDE], dis[HVS_SIDE][HVS_SIDE];
        const int x = block * HVS_STEP;
        const float mask = hvs_mask(transform_block(&run->side[SIDE_REF], x, tables, ref, wide),
                                    transform_block(&run->side[SIDE_DIS], x, tables, dis, wide));
        terms->place[block] = (uint8_t)block;
        for (int i = 0; i < HVS_SIDE; i++) {
            float raised = base;
            for (int j = 0; j < HVS_SIDE; j++) {
                terms->at[i][j][block] =
                    hvs_term(iabs(ref[i][j] - dis[i][j]), mask, tables->threshold[i][j],
                             tables->sensitivity[i][j]);
                raised += terms->at[i][j][block];
            }
            steps += hvs_steps(base, raised);
        }
    }
    return steps;
}

static uint32_t weigh_run_8bit(const HvsRun *run, float base, HvsTerms *terms)
{
    return weigh_run(run, base, terms, false);
}

static uint32_t weigh_run_16bit(const HvsRun *run, float base, HvsTerms *terms)
{
    return weigh_run(run, base, terms, true);
}

void fv_hvs_init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    HvsDsp *dsp = table;
    dsp->weigh_run = format->depth > 8 ? weigh_run_16bit : weigh_run_8bit;
    INIT_X86(cpu_flags, fv_hvs_init, dsp, format->depth);
}

static float add_run(const HvsDsp *dsp, const HvsRun *run, HvsTerms *terms, float sum)
{
    assert(run->blocks > 0 && run->blocks <= HVS_RUN);
    if (!hvs_advance(&sum, dsp->weigh_run(run, hvs_base(sum), terms)))
        for (int block = 0; block < run->blocks; block++)
            for (int i = 0; i < HVS_AREA; i++)
                sum += terms->at[i / HVS_SIDE][i % HVS_SIDE][terms->place[block]];
    return sum;
}

static Plane from_corner(const Plane *plane, int x_bytes, int y)
{
    return (Plane){(const uint8_t *)plane_row(plane, y) + x_bytes, plane->stride};
}

void fv_hvs_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const FoveaFormat *format = &pass->format;
    for (int plane = 0; plane < 3; plane++) {
        const int across = hvs_block_count(scored_width(format, plane));
        const int down = hvs_block_count(scored_height(format, plane));
        float sum = 0;
        for (int y = 0; y < down * HVS_STEP; y += HVS_STEP) {
            for (int first = 0; first < across; first += HVS_RUN) {
                const int x_bytes = first * HVS_STEP * sample_size(format);
                const HvsRun run = {{from_corner(&frames->ref[0].plane[plane], x_bytes, y),
                                     from_corner(&frames->dis[0].plane[plane], x_bytes, y)},
                                    imin(HVS_RUN, across - first),
                                    imax(across - first - HVS_RUN, 0),
                                    &((const HvsState *)pass->state)->tables[plane]};
                sum = add_run(pass->dsp, &run, scratch, sum);
            }
        }
        ((HvsTotals *)totals)->sum[plane] = sum;
    }
}
