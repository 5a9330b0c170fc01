/* Reading named pipes as on macOS: this program is linked with wait_select.c on every system. */
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness.h"
#include "input/pipes.h"
#include "os/temporary.h"
#include "util/text.h"

typedef struct NamedPipe {
    char folder[PATH_SIZE], path[PATH_SIZE];
    File file;
} NamedPipe;

static void open_pipe(NamedPipe *pipe)
{
    assert_int_equal(fv_make_temporary_folder(fv_temporary_root(), pipe->folder), 0);
    fv_format(pipe->path, PATH_SIZE, "%s/pipe", pipe->folder);
    assert_int_equal(mkfifo(pipe->path, 0600), 0);
    assert_int_equal(fv_file_open(&pipe->file, pipe->path), 0);
}

static int open_writer(const NamedPipe *pipe)
{
    const int writer = open(pipe->path, O_WRONLY);
    if (writer < 0)
        fail_because("cannot open %s", pipe->path);
    return writer;
}

static void read_to_the_end(NamedPipe *pipe)
{
    char byte;
    size_t count;
    assert_int_equal(fv_file_read_now(&pipe->file, &byte, 1, &count), EAGAIN);
    const int writer = open_writer(pipe);
    assert_int_equal(fv_file_read_now(&pipe->file, &byte, 1, &count), EAGAIN);
    assert_int_equal(write(writer, "x", 1), 1);
    close(writer);
    for (size_t expected = 2; expected--;) {
        assert_int_equal(fv_file_read_now(&pipe->file, &byte, 1, &count), 0);
        assert_int_equal(count, expected);
    }
    fv_file_close(&pipe->file);
    fv_remove_folder(pipe->folder);
}

TEST(a_pipe_waits_for_its_writer_and_ends_when_that_closes)
{
    NamedPipe pipe;
    open_pipe(&pipe);
    read_to_the_end(&pipe);
}

TEST(a_high_descriptor_works_too)
{
    enum { HIGH = 2 * FD_SETSIZE + 5 };
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = HIGH + 1;
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0)
        skip_because("this process may not open enough files");
    NamedPipe pipe;
    open_pipe(&pipe);
    assert_int_equal(dup2(pipe.file.descriptor, HIGH), HIGH);
    close(pipe.file.descriptor);
    pipe.file.descriptor = HIGH;
    read_to_the_end(&pipe);
}

/* macOS reports the end only once. A second writer has the same effect on any system. */
TEST(the_end_of_a_pipe_is_remembered)
{
    alarm(60);
    NamedPipe named;
    open_pipe(&named);
    close(open_writer(&named));
    static PipeGroup group;
    Pipe *pipe;
    assert_int_equal(fv_pipes_add(&group, &named.file, "pipe", &pipe, NULL), FOVEA_OK);

    char byte;
    size_t count;
    const atomic_bool stop = false;
    assert_int_equal(fv_pipe_read(pipe, &byte, 1, &count, &stop, NULL), FOVEA_OK);
    assert_int_equal(count, 0);
    const int writer = open_writer(&named);
    assert_int_equal(fv_pipe_read(pipe, &byte, 1, &count, &stop, NULL), FOVEA_OK);
    assert_int_equal(count, 0);
    close(writer);
    fv_pipes_close(&group);
    fv_remove_folder(named.folder);
}

TEST_MAIN(cmocka_unit_test(a_pipe_waits_for_its_writer_and_ends_when_that_closes),
          cmocka_unit_test(a_high_descriptor_works_too),
          cmocka_unit_test(the_end_of_a_pipe_is_remembered))
