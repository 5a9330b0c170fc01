#include "metrics/psnr_hvs/psnr_hvs.h"
#include "metrics/psnr_hvs/dct.h"
#include "pair.h"

TEST(transforms_known_rows)
{
    int rows[2][HVS_SIDE] = {{10, 200, 37, 0, 255, 91, 18, 140}, {-7, 3, -120, 55, -1, 0, 64, -33}};
    const int expected[2][HVS_SIDE] = {{265, -27, -32, 26, 21, -238, -62, 40},
                                       {-14, -42, -8, 61, 23, 50, -104, -57}};
    hvs_dct(rows[0]);
    hvs_dct(rows[1]);
    assert_memory_equal(rows, expected, sizeof(expected));
}

TEST(gives_libvmafs_scores)
{
    FoveaContext *ctx = score_painted("psnr_hvs", "", (FoveaFormat){416, 400, 8}, paint_sawtooth);
    assert_score(ctx, "psnr_hvs_y", 50.5593519887, 1e-5);
    assert_score(ctx, "psnr_hvs_cb", 47.7537758538, 1e-5);
    assert_score(ctx, "psnr_hvs_cr", 45.1747879403, 1e-5);
    assert_score(ctx, "psnr_hvs", 49.3003203438, 1e-5);
    fovea_close(&ctx);
}

/* Every other block on each axis is black and white, against its negative. Across and down, they go
 * through all 256 patterns, and so through the extremes of every coefficient. */
static int paint_sign_patterns(Side side, int plane, int x, int y)
{
    const int across = x / (2 * HVS_STEP), down = y / (2 * HVS_STEP);
    const int vertical[] = {0x00, 0x0f, 0xc3, 0x71, 0x99, 0x4d, 0xa5, 0x55};
    const int sign = across >> x % (2 * HVS_STEP) ^ vertical[down % 8] >> y % (2 * HVS_STEP);
    return (sign ^ (int)side ^ plane) & 1 ? 4095 : 0;
}

TEST(sixteen_bit_lanes_hold_twelve_bit_extremes)
{
    const FoveaFormat format = {256 * 2 * HVS_STEP, 8 * 2 * HVS_STEP, 12};
    FoveaContext *ctx = score_painted("psnr_hvs", "", format, paint_sign_patterns);
    assert_true(score_of(ctx, "psnr_hvs_y", 0) < 3);
    fovea_close(&ctx);
}

/* A band of large errors, after which the small ones all but vanish from a float. */
static int paint_loud_then_quiet(Side side, int plane, int x, int y)
{
    if (side == SIDE_REF)
        return 0;
    return y < 24 ? 255 : (x * x + 3 * y + x * y + plane) % 13 % 3;
}

TEST(follows_the_serial_sum)
{
    const FoveaFormat format = {640, 360, 8};
    const int across = hvs_block_count(format.width), down = hvs_block_count(format.height);
    Pair pair = paint_pair(format, paint_loud_then_quiet);
    FoveaPicture ref = pair.side[SIDE_REF], dis = pair.side[SIDE_DIS];
    HvsDsp dsp;
    HvsTables tables;
    fv_hvs_init_dsp(&dsp, &format, 0);
    fv_hvs_fill_tables(&tables, 0);

    float serial = 0;
    double accurate = 0;
    for (int block = 0; block < across * down; block++) {
        const ptrdiff_t at = (block / across * ref.stride[0] + block % across) * HVS_STEP;
        const HvsRun run = {{{(const uint8_t *)ref.data[0] + at, ref.stride[0]},
                             {(const uint8_t *)dis.data[0] + at, dis.stride[0]}},
                            1,
                            0,
                            &tables};
        HvsTerms terms;
        dsp.weigh_run(&run, 0, &terms);
        for (int i = 0; i < HVS_AREA; i++) {
            serial += terms.at[i / HVS_SIDE][i % HVS_SIDE][0];
            accurate += terms.at[i / HVS_SIDE][i % HVS_SIDE][0];
        }
    }
    fovea_picture_release(&ref);
    fovea_picture_release(&dis);
    assert_true(fabs(10 * log10(accurate / serial)) > 1e-4);

    FoveaContext *ctx = score_painted("psnr_hvs", "", format, paint_loud_then_quiet);
    assert_score(ctx, "psnr_hvs_y", 10 * log10(255.0 * 255 * HVS_AREA * across * down / serial),
                 2e-6);
    fovea_close(&ctx);
}

static int paint_same(Side side, int plane, int x, int y)
{
    (void)side;
    return paint_sawtooth(SIDE_REF, plane, x, y);
}

TEST(identical_pictures_score_infinity)
{
    FoveaContext *ctx = score_painted("psnr_hvs", "", (FoveaFormat){16, 16, 8}, paint_same);
    assert_score(ctx, "psnr_hvs", INFINITY, 0);
    fovea_close(&ctx);
}

TEST(refuses_what_it_cannot_score)
{
    static const struct {
        FoveaFormat format;
        const char *reason;
    } cases[] = {
        {{64, 64, 8, FOVEA_LAYOUT_400}, "4:0:0"},
        {{64, 64, 13}, "12 bits"},
        {{64, 15, 8}, "16x16"},
        {{15, 64, 8, FOVEA_LAYOUT_422}, "16x8"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        FoveaContext *ctx = open_context("cpu", 1);
        assert_ok(ctx, add_metric(ctx, "psnr_hvs", ""));
        assert_int_equal(fovea_configure(ctx, &cases[i].format), FOVEA_ERR_UNSUPPORTED);
        assert_non_null(strstr(fovea_error(ctx), cases[i].reason));
        fovea_close(&ctx);
    }
}

TEST_MAIN(cmocka_unit_test(transforms_known_rows), cmocka_unit_test(gives_libvmafs_scores),
          cmocka_unit_test(sixteen_bit_lanes_hold_twelve_bit_extremes),
          cmocka_unit_test(follows_the_serial_sum),
          cmocka_unit_test(identical_pictures_score_infinity),
          cmocka_unit_test(refuses_what_it_cannot_score))
