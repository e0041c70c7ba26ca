/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A hypervisor with one job: it runs Linux at EL1 with the fourth GiB unmapped, and hands each
 * access there to tests/support/emulator/trap.c. It lies in the last 64 KiB of RAM, which board.dtsi
 * reserves.
 */
#define BOOT_STUB 0x40000000 /* QEMU's, which enters the kernel with the device tree */
#define TRAP 0x4ffff000 /* struct trap */
#define SYS_WRITEC 3
#define SYS_READC 7

	.macro	set register, value
	ldr	x0, =\value
	msr	\register, x0
	.endm

	.macro	each_register pair, single
	\pair	x0, x1, [sp, 0x00]
	.irp	n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
	\single	x\n, [sp, 8 * \n]
	.endr
	.endm

	.globl	_start
_start:
	set	vbar_el2, vectors
	set	vttbr_el2, stage_2
	set	vtcr_el2, 0x80000060	/* 32-bit addresses, from a table of 1 GiB blocks */
	set	hcr_el2, 0x80000001	/* EL1 is 64-bit, and behind stage 2 */
	set	cnthctl_el2, 3		/* it may use the timers */
	set	cptr_el2, 0x33ff	/* and floating point */
	set	spsr_el2, 0x3c5		/* it starts with interrupts masked */
	set	elr_el2, BOOT_STUB
	ldr	x0, =TRAP
	mov	sp, x0
	eret
	.ltorg

	.balign	0x800
vectors:
	.skip	0x400			/* to the synchronous exceptions of a lower level */
	each_register stp, str
	mrs	x0, esr_el2
	mrs	x1, far_el2
	mrs	x2, hpfar_el2
	stp	x0, x1, [sp, 0x100]
	str	x2, [sp, 0x110]

	/* Any byte will do. The read sleeps without holding up the rest of QEMU. */
	mov	x0, SYS_WRITEC
	mov	x1, sp
	hlt	0xf000
	mov	x0, SYS_READC
	mov	x1, 0
	hlt	0xf000

	mrs	x0, elr_el2
	add	x0, x0, 4
	msr	elr_el2, x0
	each_register ldp, ldr
	eret

	.balign	0x1000
stage_2:
	.quad	0x000007fd, 0x400007fd, 0, 0
