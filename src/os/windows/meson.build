os_plugin_sources = files('c_locale.c', 'error_text.c', 'library.c', 'memory.c', 'thread.c', 'win32.c')
os_sources = os_plugin_sources + files(
  'clock.c',
  'environment.c',
  'file.c',
  'folder.c',
  'math.c',
  'output.c',
  'pipe.c',
  'resources.c',
  'temporary.c',
  'terminal.c',
)
os_command_sources = files('command.c', 'process.c', 'signals.c')

dependencies += dependency('musl-math')

add_project_arguments(
  '-D_WIN32_WINNT=0x0A00', # Windows 10
  '-D__CRT__NO_INLINE', # or <math.h> turns powf() into pow(), which rounds otherwise
  # gcc cannot align the stack of Windows for AVX, yet spills to it with aligned moves.
  cc.get_supported_arguments('-Wa,-muse-unaligned-vector-move'),
  language: 'c',
)
# No DLL of MinGW's is needed, and the main thread has as much stack as on Linux.
add_project_link_arguments('-static', '-Wl,--stack,8388608', language: 'c')
