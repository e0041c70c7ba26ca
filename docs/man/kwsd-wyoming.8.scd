kwsd-wyoming(8)

; SPDX-License-Identifier: GPL-2.0-only OR MIT

# NAME

kwsd-wyoming - serve wake words to Home Assistant

# SYNOPSIS

*kwsd-wyoming* [--uri _uri_] [--config _file_] [--model _model_]... [--keyword _phrase_]...
\[_option_]...

# DESCRIPTION

*kwsd-wyoming* is a wake-word service for the Wyoming protocol. Clients such as
Home Assistant send it audio, and it answers with the keywords that
*kwsctl detect* finds in that audio. It uses no microphone, and does not need
*kwsd*(8). It runs in the foreground on one thread, and logs to standard error.

It takes its models, keywords and thresholds from *kwsd.conf*(5). If neither a
model nor a phrase is named, it offers "computer" and "jarvis" of *wake-words*, and
passes over thresholds for the ten commands. The settings of the microphone and the backend do not apply: it runs on
the CPU, at no gain. With up to 8 channels, each is judged, as in *kwsctl detect*.
With more, only the one that sounds most like speech is judged.

If a model and a phrase, or two phrases, have the same words, a client gets one
detection for each time that they are said.

All clients share one *kwsd-confirmer*(8). Its state is in
the log and in *systemctl status*. If its model is missing, damaged or unreadable,
the service runs without it. Only a missing or damaged model that *--confirmer*
names stops the start. When it has too much to do, the streams take turns, and the
log counts the matches that were judged without it. No stream waits for it, unless
its audio comes faster than real time.

The protocol has no authentication and no encryption, so only this machine is
served by default. To serve another on a network that you trust, run *systemctl edit
kwsd-wyoming.socket*, enter the following with its address, and restart that unit:

```
[Socket]
ListenStream=
ListenStream=0.0.0.0:10400
IPAddressDeny=any
IPAddressAllow=192.168.1.10
```

# OPTIONS

*--uri* tcp://_host_:_port_ | unix://_path_
	Where to listen. An IPv6 address goes in brackets. The default is the
	sockets that systemd passes, or else _tcp://127.0.0.1:10400_.

*--config* _file_
	Read _file_ in place of _/etc/kwsd.conf_, which may be missing.

*--model* _model_, *--language* _code_, *--keyword* _phrase_, *--confirmer* _folder_|none, *--verifier* _model_, *--threshold* _value_
	Override the setting of that name. The first three may be repeated. A phrase
	that is too short, or a list, is refused as in *kwsctl*(1).

*--custom-model-dir* _folder_
	As *--model* for each taught word, manifest, openWakeWord head and other TFLite, TOSA or
	APUM file in _folder_, up to 64 models in all. One that cannot run here, such
	as an ONNX file with no _.tflite_ beside it, is passed over with a warning.
	It is an error if that leaves no model and no phrase. It may be repeated.

*--trigger-level* _windows_
	Override the setting *debounce*.

*--refractory-seconds* _seconds_
	Do not report a keyword again until this much more audio has come.
	The default is 0, since each model already reports a word only once.

*--preload-model* _name_
	Accepted for other services' command lines. It has no effect, since every
	model is loaded at the start.

*--zeroconf* [_name_]
	Announce the service as _\_wyoming.\_tcp_ whenever Avahi runs. The default
	name is "kwsd on" and the host's name. With the socket unit, copy
	_/usr/share/kwsd/avahi/kwsd-wyoming.service_ to _/etc/avahi/services/_
	instead, which also works before the first client has started the service.

*--max-connections* _count_, *--idle-timeout* _seconds_
	See *LIMITS*.

*--debug*
	Log each connection and each keyword. Otherwise the log never holds what
	was said.

*--version*, *-h*, *--help*
	Show the version or a summary, and exit.

# PROTOCOL

*describe*
	The reply *info* has the program _kwsd_, with a model for each keyword that
	can fire. Its *name* is the keyword. Its *phrase* is spelled as in its
	manifest, or for a head without one with a capital to each word. Its
	*languages* are those of its manifest, its typed phrase or its built-in model,
	and are otherwise empty.

*detect*
	*names* selects keywords until the next *detect*; without any, all are
	heard. A client gets, and costs, what it would if only its selection were
	offered. A *context* comes back in *detection* and *not-detected*.

	A name is a keyword, or else the name of a model's file or manifest without
	its extension. Letter case does not count, and \_ stands for a space. If
	nothing has that name, a version such as \_v0.1 and punctuation do not count
	either, and "ok" is "okay".

	An unknown name is logged. If no name is known, one keyword stands in for
	them under its own name: "okay nabu" if that is offered, or else the first.

*audio-start*, *audio-chunk*
	Either begins a stream, and *audio-start* drops one that is running. The
	*rate* is from 1,000 to 768,000 Hz, with 1 to 64 *channels* and a *width* of
	1 to 4 bytes. Samples are little-endian integers, and unsigned only at a
	width of 1. The format may change between chunks, and a chunk may end inside
	a frame.

*detection*
	Sent for each keyword, under the *name* that the client asked for. The
	*timestamp* is the point in the audio by which the keyword had been said, in
	milliseconds. It follows the chunks' timestamps. If they have none, it counts
	from the timestamp of *audio-start*, or else from 0.

*audio-stop*
	Ends the stream, and reports a keyword at its very end. If it had none, the
	reply is *not-detected*. The connection stays open for another stream.

*ping*
	The reply is *pong*, with the same *text*.

Other events are ignored.

# LIMITS

Clients take turns of about a millisecond, and one that does not read its replies
stalls only itself. A client that passes a limit gets the event *error*, with one
of these codes and a *text* that names the cause, and is disconnected.

*malformed*
	The framing, the JSON or a value is wrong.

*too-large*
	An event's header or its data is over 64 KiB, or its payload over 16 MiB.

*timeout*
	Nothing came for *--idle-timeout* seconds, 600 by default. A client has at most
	30 s to send its first event, to finish an event, or to read a reply.

*busy*
	There are *--max-connections* already, 1,024 by default, or memory is short.

# SIGNALS

*SIGHUP*, which *systemctl reload* sends, reads the configuration, the models and
their folders again. Clients stay connected, and their names are looked up again.
A running stream is not disturbed unless what it listens for has changed, and then
it loses only a word that is being said. If anything is wrong, the log has the
cause and the service goes on as it was.

# EXIT STATUS

0 after *SIGTERM* or *SIGINT*, 1 for a bad setting, model or address, and 2 for
bad usage.

# SEE ALSO

*kwsd.conf*(5), *kwsd-confirmer*(8), *kwsctl*(1), *systemd.socket*(5)
