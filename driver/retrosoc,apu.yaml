# SPDX-License-Identifier: GPL-2.0-only OR MIT
%YAML 1.2
---
$id: http://devicetree.org/schemas/retrosoc,apu.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: retroSoC audio processing unit

maintainers:
  - The kwsd developers <kwsd@example.invalid>

description:
  The APU decodes audio and spots keywords. Its DMA is 32-bit, not coherent, and
  confined to two windows. Before use it must be provisioned, that is, given its
  firmware and windows and handed to the application core.

properties:
  compatible:
    const: retrosoc,apu

  reg:
    minItems: 1
    items:
      - description: The APU's registers
      - description:
          The APU's slot in the resource controller. Give it only if the fabric
          lets the application core write that slot and the APU's guarded
          registers. Without it, boot firmware must provision the APU.

  interrupts:
    maxItems: 1

  clocks:
    maxItems: 1
    description:
      The APU's clock, which on retroSoC is PCLK. Listening to I2S hangs an APU
      whose clock is too slow, so without this only jobs can be used.

  memory-region:
    maxItems: 1
    description:
      Whole pages for the APU's DMA, below 4 GiB and without no-map or reusable.
      If boot firmware provisions the APU, they must overlap the DMA windows.

  dma-noncoherent: true

required:
  - compatible
  - reg
  - interrupts

additionalProperties: false

examples:
  - |
    // The stock fabric: boot firmware provisions the APU.
    accelerator@10013000 {
        compatible = "retrosoc,apu";
        reg = <0x10013000 0x1000>;
        interrupts = <26>;
        clocks = <&pclk>;
        memory-region = <&apu_memory>;
        dma-noncoherent;
    };
  - |
    // A fabric without the guard: the operating system provisions it.
    accelerator@10013000 {
        compatible = "retrosoc,apu";
        reg = <0x10013000 0x1000>, <0x2000a1e0 0x10>;
        interrupts = <26>;
        clocks = <&pclk>;
        dma-noncoherent;
    };
