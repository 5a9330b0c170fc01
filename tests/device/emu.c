/* The emulator catches faulty kernels and launches, and fails on request. */
#include <stdio.h>

#include "device/emu/dialect.h"
#include "device/emu/machine.h"
#include "device/ingest.h"
#include "device/internal.h"
#include "named_device.h"

enum { GROUP = 128 };

typedef enum Fault { SOUND, NO_BARRIER, EARLY_RETURN, TWO_BARRIERS, PARTIAL_SUM, NO_ZEROING } Fault;

typedef struct FaultArgs {
    int fault;
} FaultArgs;

typedef struct Shared {
    uint32_t values[GROUP], sum;
} Shared;

/* Sums 1 to GROUP, each item taking its number from the one before. */
DEVICE void planted(Work w, FaultArgs args, LOCAL Shared *shared, GLOBAL uint32_t *total)
{
    if (w.item == 0 && args.fault != NO_ZEROING)
        shared->sum = 0;
    barrier(w);
    shared->values[w.item] = w.item + 1;
    if (args.fault == EARLY_RETURN && w.item >= 64)
        return;
    if (args.fault == TWO_BARRIERS && w.item == 5) {
        barrier(w);
    } else if (args.fault != NO_BARRIER) {
        barrier(w);
    }
    const uint32_t value = w.item ? shared->values[w.item - 1] : GROUP;
    if (args.fault != PARTIAL_SUM || w.item % 2)
        group_add32(w, &shared->sum, value);
    barrier(w);
    if (w.item == 0)
        *total = shared->sum;
}

DEVICE void count_neighbours(Work w, FaultArgs args, LOCAL NoLocal *unused, GLOBAL uint32_t *total)
{
    (void)args, (void)unused;
    atomic_add_global(total, subgroup_any(w, w.item == 70));
}

#define KERNELS(K)                                                                                 \
    K(planted, FaultArgs, Shared, GROUP, 1) K(count_neighbours, FaultArgs, NoLocal, GROUP, 1)
EMU_MODULE(test_kernels)

enum { RIGHT_SUM = GROUP * (GROUP + 1) / 2, REFUSED = -1 };

static Dispatch dispatch_of(int kernel, const FaultArgs *args)
{
    return (Dispatch){(const Kernel *)&test_kernels[kernel], GROUP, 1, 1, args, sizeof(*args), 1};
}

static int64_t total_of(Dispatch dispatch, int width, int seed, FoveaError *error)
{
    uint32_t total = 0;
    dispatch.buffers[0] = &total;
    Machine *machine = fv_machine_create(width, seed);
    const FoveaStatus status = fv_machine_run(machine, &dispatch, error);
    fv_machine_destroy(machine);
    return status == FOVEA_OK ? (int64_t)total : REFUSED;
}

static int64_t sum_with(Fault fault, int width, int seed)
{
    return total_of(dispatch_of(0, &(FaultArgs){fault}), width, seed, NULL);
}

static void assert_refused(Dispatch dispatch, const char *reason)
{
    FoveaError error = {""};
    assert_int_equal(total_of(dispatch, 32, 0, &error), REFUSED);
    if (!strstr(error.message, reason))
        fail_because("\"%s\" lacks \"%s\"", error.message, reason);
}

TEST(test_shuffling_exposes_a_missing_barrier)
{
    for (int width = 16; width <= 64; width *= 2) {
        assert_int_equal(sum_with(SOUND, width, 7), RIGHT_SUM);
        assert_int_equal(sum_with(NO_BARRIER, width, 0), RIGHT_SUM);
        assert_int_not_equal(sum_with(NO_BARRIER, width, 7), RIGHT_SUM);
    }
}

TEST(test_local_memory_starts_as_junk)
{
    assert_int_not_equal(sum_with(NO_ZEROING, 32, 0), RIGHT_SUM);
}

TEST(test_divergence_is_an_error)
{
    assert_refused(dispatch_of(0, &(FaultArgs){EARLY_RETURN}), "item 64 has returned");
    assert_refused(dispatch_of(0, &(FaultArgs){TWO_BARRIERS}), "item 5 waits for its group");
    assert_refused(dispatch_of(0, &(FaultArgs){PARTIAL_SUM}), "item 1 waits for its sub-group");
}

TEST(test_subgroups_have_the_chosen_width)
{
    for (int width = 16; width <= 64; width *= 2)
        assert_int_equal(total_of(dispatch_of(1, &(FaultArgs){SOUND}), width, 3, NULL), width);
}

TEST(test_a_launch_must_fit_its_kernel)
{
    const FaultArgs args = {SOUND};
    Dispatch wrong[3] = {dispatch_of(0, &args), dispatch_of(0, &args), dispatch_of(0, &args)};
    wrong[0].group_size = 64;
    wrong[1].args_size = 8;
    wrong[2].buffer_count = 2;
    assert_refused(wrong[0], "group size");
    assert_refused(wrong[1], "argument size");
    assert_refused(wrong[2], "buffer count");
}

/* NULL if it is refused. */
static Device *open_emulator(const char *settings, FoveaError *error)
{
    Device *device;
    setenv("FOVEA_EMU", settings, 1);
    fv_device_open(&device, &(DeviceParams){"emu"}, error);
    return device;
}

TEST(test_a_buffer_may_not_be_passed_twice)
{
    Device *device = open_emulator("", NULL);
    void *block;
    MUST(fv_device_alloc, device, FOVEA_MEMORY_DEVICE, 64, &block);
    const IngestArgs args = {16, 1, 1, 8, {16, .step = 1}};
    Dispatch dispatch = {NULL, INGEST_GROUP, 1, 1, &args, sizeof(args), 5, {block, [2] = block}};
    MUST(fv_device_kernel, device, "device", "ingest", &dispatch.kernel);
    FoveaError error;
    assert_int_equal(fv_device_run(device, &(Command){COMMAND_LAUNCH, dispatch}, &error),
                     FOVEA_ERR_DEVICE);
    assert_non_null(strstr(error.message, "buffers 0 and 2 of kernel ingest overlap"));
    fv_device_free(device, FOVEA_MEMORY_DEVICE, block);
    fv_device_close(&device);
}

static FoveaStatus run_frames(Runner *runner, const FoveaPicture *picture, FoveaError *error)
{
    for (int frame = 0; frame < 2; frame++) {
        bool clamped;
        TRY(fv_runner_load(runner, frame, picture, NULL, error));
        TRY(fv_runner_launch(runner, frame, false, error));
        TRY(fv_runner_wait(runner, frame, &clamped, error));
    }
    return FOVEA_OK;
}

/* Opens, copies a bottom-up picture to the totals, and closes. */
static FoveaStatus run_job(const char *settings, bool *intact, FoveaError *error)
{
    char rows[] = "the lower row...the upper row...";
    const FoveaPicture picture = {.format = {16, 2, 8}, .data = {rows + 16}, .stride = {-16}};
    Device *device;
    setenv("FOVEA_EMU", settings, 1);
    TRY(fv_device_open(&device, &(DeviceParams){"emu"}, error));

    Plan *plan = fv_plan_create(&picture.format);
    const Buffer out = fv_plan_begin(plan, "device", 32, false);
    const Buffer in = fv_plan_plane(plan, SIDE_REF, 0, 1), table = fv_plan_table(plan, rows, 4);
    const IngestArgs args = {16, 2, 1, 8, {16, .step = 1}};
    fv_plan_launch(
        plan,
        &(Launch){"ingest", INGEST_GROUP, 1, 1, &args, sizeof(args), {in, [2] = out, [4] = table}});
    Runner *runner;
    FoveaStatus status = fv_runner_create(&runner, device, plan, 2, error);
    if (status == FOVEA_OK)
        status = run_frames(runner, &picture, error);
    if (status == FOVEA_OK)
        *intact =
            memcmp(fv_runner_totals(runner, 1, out), "the upper row...the lower row...", 32) == 0;
    fv_runner_destroy(&runner);
    fv_plan_destroy(&plan);
    fv_device_close(&device);
    return status;
}

/* Under the sanitizers, this also shows that no failure leaks. */
TEST(test_any_call_may_fail)
{
    bool intact = false;
    int call = 1;
    for (;; call++) {
        char settings[32];
        FoveaError error = {""};
        snprintf(settings, sizeof(settings), "fail-at=%d", call);
        const FoveaStatus status = run_job(settings, &intact, &error);
        if (status == FOVEA_OK)
            break;
        assert_int_equal(status, FOVEA_ERR_DEVICE);
        assert_non_null(strstr(error.message, "as FOVEA_EMU asks"));
    }
    assert_true(intact);
    assert_true(call > 40);
}

TEST(test_switches)
{
    bool intact = true;
    FoveaError error;
    assert_int_equal(run_job("wrong-totals", &intact, NULL), FOVEA_OK);
    assert_false(intact);
    assert_int_equal(run_job("wrong-probe", &intact, &error), FOVEA_ERR_DEVICE);
    assert_non_null(strstr(error.message, "differs from the host"));
    static const char *const bad[] = {"width=8", "wide", "shuffle=", "shuffle=1x", "fail-at=-1"};
    for (int i = 0; i < COUNT(bad); i++)
        assert_int_equal(run_job(bad[i], &intact, NULL), FOVEA_ERR_ARGUMENT);

    FoveaDeviceInfo info;
    for (int gpu = 0; gpu < 2; gpu++) {
        setenv("FOVEA_EMU", gpu ? "width=16,gpu" : "width=16", 1);
        assert_int_equal(fv_backend_device("emu", 0, &info), FOVEA_OK);
        assert_int_equal(info.gpu, gpu);
    }
    assert_int_equal(fv_backend_device("emu", 1, &info), FOVEA_END);
}

TEST(test_the_probe_tells_a_weakness_from_a_fault)
{
    for (int flush = 0; flush < 2; flush++) {
        Device *device = open_emulator(flush ? "flush-denormals" : "", NULL);
        assert_non_null(device);
        assert_int_equal(fv_device_flushes_denormals(device), flush);
        fv_device_close(&device);
    }
    FoveaError error;
    assert_null(open_emulator("flush-denormals,wrong-rounding", &error));
    assert_non_null(strstr(error.message, "differs from the host in division"));
    assert_null(open_emulator("flush-denormals,wrong-probe", &error));
    assert_non_null(strstr(error.message, "differs from the host in integer arithmetic"));
}

TEST_MAIN(cmocka_unit_test(test_a_buffer_may_not_be_passed_twice),
          cmocka_unit_test(test_the_probe_tells_a_weakness_from_a_fault),
          cmocka_unit_test(test_shuffling_exposes_a_missing_barrier),
          cmocka_unit_test(test_local_memory_starts_as_junk),
          cmocka_unit_test(test_divergence_is_an_error),
          cmocka_unit_test(test_subgroups_have_the_chosen_width),
          cmocka_unit_test(test_a_launch_must_fit_its_kernel),
          cmocka_unit_test(test_any_call_may_fail), cmocka_unit_test(test_switches))
