// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The emulator's PCI function as the platform device that a device tree would describe.
// With SLOT defined it has the second "reg", so Linux provisions it.
DefinitionBlock ("", "SSDT", 2, "KWSD", "APU", 1)
{
    Device (\_SB.APU0)
    {
        Name (_HID, "PRP0001")
        Name (_DSD, Package ()
        {
            ToUUID ("daffd814-6eba-4d8c-8a91-bc9bbf4aa301"),
            Package () { Package () { "compatible", "retrosoc,apu" } }
        })
        Name (_CRS, ResourceTemplate ()
        {
            Memory32Fixed (ReadWrite, 0xDFFFE000, 0x1000)
#ifdef SLOT
            Memory32Fixed (ReadWrite, 0xDFFFF1E0, 0x10)
#endif
            Interrupt (ResourceConsumer, Level, ActiveHigh, Exclusive) { 5 }
        })

        // microvm assigns no BARs. This is the configuration space of PCI device 0x10.
        OperationRegion (CONF, SystemMemory, 0xE0080000, 0x14)
        Field (CONF, DWordAcc, NoLock, Preserve)
        {
            Offset (0x04), COMD, 32,
            Offset (0x10), BAR0, 32
        }
        Method (_INI)
        {
            BAR0 = 0xDFFFE000
            COMD = 6
        }
    }
}
