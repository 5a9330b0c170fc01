# The headers are the same everywhere. Each family of systems implements them in a folder of its
# own, which sets these lists:
#   os_sources          for the library
#   os_plugin_sources   the few of those that the FFmpeg plug-in needs too
#   os_command_sources  for the commands alone
subdir(is_windows ? 'windows' : 'posix')
sources += files('cpu.c', 'folder.c') + os_sources
