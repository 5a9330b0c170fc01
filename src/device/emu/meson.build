backends += 'emu'
sources += files('emu.c', 'fiber.c', 'machine.c', 'settings.c')
foreach module, header : kernel_modules
  sources += configure_file(
    input: 'module.c.in',
    output: 'emu_' + module + '.c',
    configuration: {'MODULE': module, 'HEADER': header},
  )
endforeach
