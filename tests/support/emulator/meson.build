# SPDX-License-Identifier: GPL-2.0-only OR MIT
emulated_apu = declare_dependency(
  link_with: static_library('emulated-apu',
    'boot.c', 'commands.c', 'device.c', 'engine.c', 'i2s.c', 'jobs.c', 'loader.c', 'model.c',
    'registers.c', 'slot.c', '../../../driver/apu/layout.c', '../../../driver/apu/provision.c',
    dependencies: libkws_firmware,
  ),
  dependencies: libkws_firmware,
)

executable('apu-emulator', 'control.c', 'main.c', 'proxy.c', 'qemu.c', 'trap.c',
           dependencies: [emulated_apu, sndfile])
executable('apu-replay', 'replay.c', dependencies: emulated_apu)

# The other end of tests/system/vm/machine.py.
executable('vm-agent', '../../system/vm/agent.c', link_args: '-static',
  build_by_default: host_machine.cpu_family() == 'x86_64' and get_option('b_sanitize') == 'none',
)

foreach name : ['layout', 'strictness', 'uapi']
  test('apu-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [emulated_apu, unit_support]),
    env: {'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1'},
    timeout: 240,
  )
endforeach
