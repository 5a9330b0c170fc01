libvmaf_version = '3.2.0'
libvmaf_includes = include_directories('include')
libvmaf_sources = files('context.c', 'log.c', 'model.c', 'picture.c', 'scores.c', 'block_pool.c')
libvmaf_cuda_source = files('cuda.c')
libvmaf_args = ['-DLAYER_VERSION="@0@+fovea.@1@"'.format(libvmaf_version, meson.project_version())]

# The option keeps a plain `meson install` from replacing anybody's libvmaf.
installed = {'install': get_option('install_libvmaf'), 'install_tag': 'libvmaf'}

libvmaf_static = static_library(
  'vmaf',
  libvmaf_sources + libvmaf_cuda_source,
  c_args: libvmaf_args,
  include_directories: [private_includes, libvmaf_includes],
  gnu_symbol_visibility: 'hidden',
  pic: true,
  link_whole: fovea_static,
  dependencies: dependencies,
  kwargs: installed,
)
libvmaf_shared = shared_library(
  'vmaf',
  link_whole: libvmaf_static,
  link_args: host_machine.system() == 'darwin' ? '-Wl,-exported_symbol,_vmaf_*' : '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  dependencies: dependencies,
  kwargs: installed + (is_windows ? {} : {'version': libvmaf_version}), # libvmaf.dll, as libvmaf's own
)
executable(
  'vmaf',
  'vmaf.c',
  cli_shared_sources,
  c_args: libvmaf_args,
  include_directories: private_includes,
  link_with: fovea_static,
  kwargs: installed,
)

libvmaf_pc = configure_file(
  input: 'libvmaf.pc.in',
  output: 'libvmaf.pc',
  configuration: {
    'version': libvmaf_version,
    'libdir': get_option('prefix') / get_option('libdir'),
    'includedir': get_option('prefix') / get_option('includedir'),
  },
)
# With this build folder in PKG_CONFIG_PATH, programs build against it in place.
configure_file(
  input: 'libvmaf.pc.in',
  output: 'libvmaf-uninstalled.pc',
  configuration: {
    'version': libvmaf_version,
    'libdir': meson.current_build_dir(),
    'includedir': meson.current_source_dir() / 'include',
  },
)

if get_option('install_libvmaf')
  install_subdir('include/libvmaf', install_dir: get_option('includedir'), install_tag: 'libvmaf')
  install_data(libvmaf_pc, install_dir: get_option('libdir') / 'pkgconfig', install_tag: 'libvmaf')
endif
