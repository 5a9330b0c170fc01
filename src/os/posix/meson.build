os_plugin_sources = files('c_locale.c', 'library.c', 'memory.c')
os_sources = os_plugin_sources + files(
  'clock.c',
  'environment.c',
  'file.c',
  'folder.c',
  'output.c',
  'resources.c',
  'signal_guard.c',
  'temporary.c',
  'terminal.c',
  'thread.c',
)
os_sources += files(host_machine.system() == 'darwin' ? 'wait_select.c' : 'wait_poll.c')
os_command_sources = files('command.c', 'process.c', 'signals.c')
