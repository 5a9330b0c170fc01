# The CUDA replay once more, for machines without a GPU: the emulator behind a mock driver.
executable(
  'emulated_replay',
  'cuda_replay.c',
  libvmaf_sources + libvmaf_cuda_source,
  c_args: libvmaf_args + ['-DGPU_BACKEND="emu"', '-DHAS_GPU_BACKEND=1'],
  include_directories: [private_includes, libvmaf_includes],
  link_with: fovea_static,
  dependencies: dependencies,
)
