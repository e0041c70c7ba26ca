kwsd(8)

; SPDX-License-Identifier: GPL-2.0-only OR MIT

# NAME

kwsd - listen for keywords, and publish them on D-Bus

# SYNOPSIS

*kwsd* [--config _file_] [--bus system|user] [--device _pcm_] [--model _model_]...
\[--keyword _phrase_]... [--confirmer _folder_|none] [--verifier _model_] [--backend _backend_] \[--sentences _file_] [--after _phrase_]...

# DESCRIPTION

*kwsd* captures from an ALSA device, listens for typed phrases and the words of
its models, and sends each keyword as the signal *Detected* of
*org.kwsd.Spotter1*(5). It runs in the foreground and logs to standard error.
The log never holds what was said, or a phrase that a client has added.

It is an error if ALSA does not know the device, or if the device cannot meet the
settings. If it is only absent or busy, *kwsd* waits for it, and *kwsctl status*
says what to do. If the bus goes away, *kwsd* keeps listening and reconnects.

# OPTIONS

*--config* _file_
	Read _file_ in place of the default; see *kwsd.conf*(5).

*--bus* system|user
	The bus to serve on. The default is the system bus. The user bus needs no
	privilege.

*--device* _pcm_, *--model* _model_, *--verifier* _model_, *--backend* _backend_
	Override the setting of that name, also after a reload. *--model* may be
	repeated, up to 64 times; together these replace the file's list.

*--reference-channel* _number_|*none*
	The channel that carries what the device plays, so that its echo is cancelled.

*--language* _code_
	The language of the *--keyword* flags that follow; see *kwsd.conf*(5). Whatever
	the file says, they are English at first.

*--sentences* _file_, *--after* _phrase_
	Commands with slots, and a keyword after which they count, which may be
	repeated; see *kwsd.conf*(5).

*--keyword* _phrase_
	A phrase to listen for; one that is too short and has no threshold is refused,
	and so is a list, as *kwsctl*(1) describes. It may be repeated,
	up to 512 times; together these replace the file's *keywords*. Unless a model
	is set too, only the phrases listen.

*--confirmer* _folder_|none
	Override the setting *confirmer*.

*--version*, *-h*, *--help*
	Show the version or a summary, and exit.

# BACKENDS

*auto*
	Run the APU model on an APU while one is ready, and all else on the CPU. A
	model gives the same events on both. The CPU judges any window that the APU
	fails, is late with or has no room for. After a failure *kwsd* returns to
	the APU in 1 s, doubling up to 60 s if it fails again. It learns of devices
	from udev, and of their health from the driver's netlink family.

*apu*
	As *auto*, but it is an error if no APU is ready at the start or at a reload.

*apu-listen*
	The APU hears I2S and decides by itself. *kwsd* opens no ALSA device and has
	no audio, so phrases, further models, a verifier, *OpenAudio* and the meter
	are unavailable, and the CPU cannot take over.

	The APU's clock must be known, and at least 140 MHz for 16000 Hz with 16 bits
	or 420 MHz for 48000 Hz. retroSoC reaches 72 MHz, where *kwsd* refuses to
	start and says why; use *auto* there.

	I2S is left to its own driver. Start it only once the state is *listening*.
	If I2S is already running when listening starts, the APU hangs until a reset.
	I2S may keep running through a pause or a restart of *kwsd*; the APU's hits
	are then dropped. Stop I2S after a fault or an overrun, and for a reload that
	changes the rate, format, debounce or lowest threshold. Start it again when
	the state is *listening*.

*cpu*
	Never use the APU.

# THE CONFIRMER

While there is a phrase, or a model's keyword of more than one syllable, *kwsd*
runs *kwsd-confirmer*(8) as its child, and passes it each doubtful match. It goes
on listening meanwhile. If the confirmer is
absent, has failed or cannot answer within 1.5 s, the match is judged by its own
confidence. *kwsctl status* shows its state, and counts the matches of both kinds.

# SIGNALS

*SIGHUP*
	Read the configuration and the models again. If that fails, the running
	settings stay. A word that is being said at that moment can be lost only if
	the device's settings, the backend, a model, a card or its own phrase changed,
	or if the reload brings the first phrase or removes the last. A sentence is also
	lost if its file or *after* changed.

*SIGTERM*, *SIGINT*
	Exit.

# FILES

_/var/lib/kwsd/paused_, or on the user bus _~/.local/state/kwsd/paused_
	Exists from *Pause* until *Resume*. If it is there at the start, *kwsd* starts
	paused, and does not open the device.

# ENVIRONMENT

*STATE_DIRECTORY*, *XDG_STATE_HOME*
	*STATE_DIRECTORY* replaces the folder of _paused_, and *XDG_STATE_HOME*
	replaces _~/.local/state_.

*PIPEWIRE_PROPS*
	Unless it is set already, *kwsd* sets it so that PipeWire puts no other
	microphone in the place of one that *device* names.

*KWSD_FIRMWARE_DIR*
	Where to look for _retrosoc/apu-kws.apum_, in place of _/lib/firmware_. As in
	the kernel, its subfolders _updates_ and the kernel's release come first.

*NOTIFY_SOCKET*, *WATCHDOG_USEC*
	See *sd_notify*(3). *kwsd* is ready once it has its bus name and has tried
	the device.

# EXIT STATUS

0 after a signal to exit, 1 for a bad setting, model, device or bus, and 2 for
bad usage.

# SEE ALSO

*kwsctl*(1), *kwsd.conf*(5), *kwsd-confirmer*(8), *org.kwsd.Spotter1*(5)
