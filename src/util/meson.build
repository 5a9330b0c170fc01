sources += files(
  'common.c',
  'format.c',
  'json.c',
  'nearest.c',
  'plugin.c',
  'text.c',
)

# For advice.h. It is apart from config.h, so that a change rebuilds little.
installation = configuration_data()
foreach way : ['make', 'pip', 'deb', 'download']
  installation.set10('FV_INSTALLED_BY_' + way.to_upper(), get_option('installed_by') == way)
endforeach
configure_file(output: 'installation.h', configuration: installation)
