# Windows programs that the tests in this folder run under Wine.
executable('peer', 'peer.c', link_args: '-municode')
executable('math_bits', 'math_bits.c', link_with: fovea_static)
executable(
  'libvmaf_client',
  'libvmaf_client.c',
  include_directories: libvmaf_includes,
  link_with: libvmaf_shared,
)
