# The user's driver compiles the kernels, so building needs nothing of OpenCL. macOS has Metal
# instead, and the back end's device addresses need 64 bits.
suits = host_machine.system() != 'darwin' and cc.sizeof('void *') == 8
if not get_option('opencl').require(suits, error_message: 'OpenCL needs a 64-bit system other than macOS').allowed()
  subdir_done()
endif

foreach module, header : kernel_modules + {'own': 'device/opencl/kernels.h'}
  wrapper = configure_file(
    input: 'module.cl.in',
    output: module + '.wrapper',
    configuration: {'MODULE': module, 'HEADER': header},
  )
  text = custom_target(
    input: wrapper,
    output: module + '.cl',
    depfile: module + '.d',
    command: [
      python, files('../../../tools/inline_includes.py'), meson.project_source_root() / 'src',
      '@INPUT@', '@OUTPUT@', '--depfile', '@DEPFILE@',
    ],
  )
  sources += custom_target(
    input: text,
    output: 'opencl_' + module + '.c',
    command: [python, embed_binary, '--text', 'fv_opencl_module_' + module, '@INPUT@', '@OUTPUT@'],
  )
endforeach

backends += 'opencl'
sources += files(
  'api.c',
  'cache.c',
  'hardware.c',
  'memory.c',
  'opencl.c',
  'order.c',
  'probes.c',
  'program.c',
  'queue.c',
  'submitter.c',
)
