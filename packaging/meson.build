# What `make install` adds to the command and the libraries.
datadir = get_option('datadir')

install_subdir('../include/fovea', install_dir: get_option('includedir'), install_tag: 'devel')
import('pkgconfig').generate(
  fovea_shared,
  libraries_private: dependencies,
  name: 'fovea',
  description: 'Video quality: VMAF and its companion metrics',
)

custom_target(
  input: ['man_page.py', '../cli/help.c'],
  output: 'fovea.1',
  command: [python, '@INPUT@', meson.project_version(), vendors],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
  install_tag: 'man',
)
install_data(
  'completion.bash',
  rename: 'fovea',
  install_dir: datadir / 'bash-completion/completions',
  install_tag: 'doc',
)
install_data(
  '../README.md',
  '../CONTRIBUTING.md',
  '../LICENSE',
  install_dir: datadir / 'doc/fovea',
  install_tag: 'doc',
)
foreach folder : ['../docs', '../examples']
  install_subdir(folder, install_dir: datadir / 'doc/fovea', install_tag: 'doc')
endforeach
