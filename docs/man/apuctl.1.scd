apuctl(1)

; SPDX-License-Identifier: GPL-2.0-only OR MIT

# NAME

apuctl - inspect and exercise a retroSoC APU through its driver

# SYNOPSIS

*apuctl* _command_ [_option_...] [_audio_]

# DESCRIPTION

*apuctl* talks to the retrosoc_apu driver directly, for bringing up a board and
for finding faults. To spot keywords, use *kwsd*(8) or *kwsctl*(1).

# COMMANDS

*info*
	Show the APU's state, the reason if it is not ready, who provisions it,
	whether it listens, its version and capabilities, the CRC of its model,
	how many jobs one client may have, its clock, and how many jobs a second
	that allows. The states are unprovisioned,
	ready, recovering and dead.

*load*
	Try again to provision or adopt the APU, then show it as *info* does. This
	needs root. *kwsctl firmware* writes the images.

*run* _audio_
	Run each consecutive second of a recording as a job, and print its number,
	label, confidence and APU cycles. The seconds are those of *kwsctl
	classify*. _audio_ may be - for standard input.

*listen* [*--rate* _hz_] [*--bits* _n_] [*--threshold* _x_] [*--debounce* _n_] [*--count* _n_]
	Have the APU listen to I2S, and print the time, keyword and confidence of
	each hit, until interrupted or until *--count* hits.

	The driver refuses unless the APU's clock is known and keeps up with the
	audio. That takes 140 MHz for 16000 Hz with 16 bits. The need grows with the
	rate, and doubles with 24 bits. retroSoC reaches 72 MHz, so
	use *run* there.

	I2S must be stopped when the command starts, and started once it says so.
	*Starting with I2S running hangs the APU until a hardware reset.* After an
	overrun or a fault, stop I2S; the command then starts again, if the APU
	has survived.

	The rate is 16000, 48000 (the default) or 96000, with 16 (the default) or 24
	bits. A hit takes *--debounce* windows in a row (3 by default) with a
	confidence of at least *--threshold* (0.5 by default). The APU's confidence
	stays below about 0.98.

*events* [*--count* _n_]
	Print what happens to every APU: provisioned, fault, recovered or dead.
	The faults are firmware, lost-irq, spurious-irq, dma, timeout, protocol,
	arithmetic, overrun and device. Any user may run this. It fails when the
	module is unloaded.

*stats*
	Show the state and the counters of every APU. Any user may run this.

*stress* [*--clients* _n_] [*--jobs* _n_] [*--kill*]
	Run at least *--jobs* jobs (1000 by default) from *--clients* processes (8 by
	default, and at most 256). Each result must come to the right process, in
	order, and equal what the APU gave for the same audio when it had one client.
	*--kill* also kills and replaces a random process, once for each 100 of
	*--jobs*. Fails if any job does.

# OPTIONS

*--device* _path_
	The APU; by default /dev/apu0. *events* and *stats* cover every APU.

*--json*
	Print one object a line. Confidences are from 0 to 1.

[[ *Command*
:< *Fields*
|  info, load
:  device, index, state, reason, provisioner, listening, ip_version, capabilities, model_crc, job_quota, clock_hz, jobs_per_second
|  run
:  file, second, label, confidence, cycles
|  listen
:  event. For "hit": keyword, confidence, time, sample. For "listening", "dropped", "overrun", "fault", "stopped" and "left": message
|  events
:  device, state, event, fault, reason
|  stats
:  device, state, reason, submitted, completed, failed, cancelled, cycles, faults, recoveries
|  stress
:  right, wrong, failed, kills

The fields reason and fault are left out where they do not apply, and clock_hz
and jobs_per_second where the device tree names no clock.

# EXIT STATUS

0 on success, 1 on failure, 2 for bad usage.

# FILES

/dev/apu_N_
	An APU. Whoever may open it can run jobs and listen.

/sys/class/misc/apu_N_/clock_rate
	Its clock in Hz, or 0 if that is unknown.

/lib/firmware/retrosoc/
	The images that the driver asks for.

# SEE ALSO

*kwsctl*(1), *kwsd*(8)
