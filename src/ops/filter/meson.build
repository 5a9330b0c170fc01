sources += files('blur.c', 'gaussian.c', 'launch.c', 'resample.c', 'scalar.c')
real_templates += files('rows.c')
