# The user's driver compiles the kernels, so building needs nothing of OpenCL. macOS has Metal
# instead, and the back end's device addresses need 64 bits.
suits = host_machine.system() != 'darwin' and cc.sizeof('void *') == 8
if not get_option('opencl').require(suits, error_message: 'OpenCL needs a 64-bit system other than macOS').allowed()
  subdir_done()
endif

text_backends += {
  'opencl': {'suffix': '.cl', 'modules': kernel_modules + {'own': 'device/opencl/kernels.h'}},
}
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
