/* Which changes of a signal's handler the guard undoes. */
#include "os/signal_guard.h"
#include "harness.h"

typedef void (*Handler)(int number);

static volatile sig_atomic_t caught;

static void program_handler(int number)
{
    caught = number;
}

static void driver_handler(int number)
{
    caught = -number;
}

static void set_handler(int number, Handler handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigemptyset(&action.sa_mask);
    assert_int_equal(sigaction(number, &action, NULL), 0);
}

static Handler handler_of(int number)
{
    struct sigaction action;
    assert_int_equal(sigaction(number, NULL, &action), 0);
    return action.sa_handler;
}

TEST(the_program_gets_its_signals_back_but_for_faults)
{
    set_handler(SIGTERM, program_handler, 0);
    set_handler(SIGHUP, SIG_IGN, 0);
    set_handler(SIGUSR1, SIG_DFL, 0);
    SignalGuard guard;
    fv_signal_guard_begin(&guard);
    set_handler(SIGTERM, driver_handler, SA_RESETHAND);
    set_handler(SIGHUP, driver_handler, SA_RESETHAND);
    set_handler(SIGUSR1, driver_handler, 0);
    set_handler(SIGSEGV, driver_handler, SA_RESETHAND);
    fv_signal_guard_end(&guard);

    assert_true(handler_of(SIGHUP) == SIG_IGN);
    assert_true(handler_of(SIGUSR1) == SIG_DFL);
    assert_true(handler_of(SIGSEGV) == driver_handler);
    for (int round = 0; round < 2; round++) {
        caught = 0;
        raise(SIGTERM);
        assert_int_equal(caught, SIGTERM);
    }
}

TEST(a_handler_that_the_program_sets_meanwhile_stays)
{
    set_handler(SIGTERM, SIG_DFL, 0);
    SignalGuard guard;
    fv_signal_guard_begin(&guard);
    set_handler(SIGTERM, program_handler, 0);
    fv_signal_guard_end(&guard);
    assert_true(handler_of(SIGTERM) == program_handler);
}

TEST(the_programs_own_one_shot_handler_undoes_nothing)
{
    set_handler(SIGTERM, program_handler, SA_RESETHAND);
    set_handler(SIGINT, SIG_DFL, 0);
    SignalGuard guard;
    fv_signal_guard_begin(&guard);
    set_handler(SIGINT, program_handler, 0);
    fv_signal_guard_end(&guard);
    assert_true(handler_of(SIGINT) == program_handler);
}

TEST_MAIN(cmocka_unit_test(the_program_gets_its_signals_back_but_for_faults),
          cmocka_unit_test(a_handler_that_the_program_sets_meanwhile_stays),
          cmocka_unit_test(the_programs_own_one_shot_handler_undoes_nothing))
