programs += {'os/wait': files('../../src/os/posix/wait_select.c')}
