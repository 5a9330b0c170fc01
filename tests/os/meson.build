programs += {
  'os/signal_guard': [],
  'os/wait': files('../../src/os/posix/wait_select.c'),
}
