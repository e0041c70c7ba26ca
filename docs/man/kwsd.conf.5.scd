kwsd.conf(5)

; SPDX-License-Identifier: GPL-2.0-only OR MIT

# NAME

kwsd.conf - settings of kwsd

# DESCRIPTION

On the system bus *kwsd*(8) reads _/etc/kwsd.conf_, or the path that *kwsd --help*
shows for another prefix. On the user bus it reads _$XDG_CONFIG_HOME/kwsd.conf_,
by default _~/.config/kwsd.conf_. Either may be missing.

The file is UTF-8 INI text: _key_ = _value_, with comments after a # or ; that
starts a line or follows a blank. Letter case in keys, quotes around values, a
decimal comma, CRLF and a byte order mark make no difference. An
unknown key is an error, and so is any key but *keywords* and *model* that is given
twice with different values. The limits are 256 KiB, 8192 bytes a line, 512
phrases, 64 models and 768 thresholds.

The keys below come before any section. Where one takes *auto*, that is its
default.

# AUDIO

*device* = _pcm_|auto
	An ALSA capture device, as *arecord -L* lists it. Give a card by name, as in
	hw:CARD=Device, since its number can change. With auto, ALSA's default device
	or, while that is absent, the first card that can capture. A source of a
	sound server is pipewire:NODE=_name_ or pulse:DEVICE=_name_.

*rate* = _hertz_|auto
	From 1000 to 768000. With auto, the lowest that the device offers from 16000
	up, or else its highest.

*format* = _name_|auto
	With auto, the first that the device offers of S16_LE, S16_BE, S24_LE,
	S24_BE, S24_3LE, S24_3BE, S32_LE, S32_BE, FLOAT_LE, FLOAT_BE, S8 and U8.

*channels* = _count_|auto
	How many to capture, up to 64. With auto, all that the device has if that is
	8 or fewer, and otherwise the fewest that include *channel* and
	*reference-channel*. A sound server is asked for 16, so that it mixes none of
	its source's channels. The extra ones are then copies or silence. PulseAudio
	gives channels that have no position (aux0 and up) from number 9 on.

*channel* = _number_|auto
	The one to listen to, from 1. With auto, each is judged, and a word gives one
	event, which names its channel.

*reference-channel* = _number_|none
	The channel that carries what the device plays, as microphone arrays and
	ALSA's loopback give it. Its echo is cancelled in the others, and a keyword
	that the device says itself gives no event. It must not be a microphone, or
	every keyword would be ignored. The default is none.

*gain* = _decibels_
	From -60 to 60, with or without "dB"; the default is 0.

With the apu-listen backend, *rate* (16000, 48000 or 96000; auto is 48000) and
*format* (S16_LE or S24_LE) describe the stereo I2S input. The other keys above,
*release* and *skip-quiet* then have no effect.

# DETECTION

*language* = en|de|es|fr|it|nl|pt
	The language of the *keywords* on the lines after it. The default is en. It may
	be given several times, and a phrase may name its own, as in [de] Licht an. Any
	but English needs *espeak-ng*(1), unless a phrase comes with its sounds.

*keywords* = _phrase_[, _phrase_]...|none
	Phrases to listen for, of up to 3 s and 127 bytes each. Punctuation
	does not matter, nor does letter case, except that capitals part words, as in
	FireTV, and may be spelt, as in "call IT". An event has the phrase as it is typed.
	_phrase_=_phonemes_ gives the sounds in ARPAbet, as in
	mycroft=M AY K R AO F T, or in IPA between slashes, with | between pronunciations. *kwsctl keyword*
	shows how good a phrase is. The default is none.

	A phrase can be too short to be told from other talk. If it is a word of the
	model *commands*, such as yes or stop, that model listens for it, and for none of
	its other words. Any other is off, with a warning in the log and in *kwsctl
	status*, unless *threshold* or *[thresholds]* gives it a threshold.

	Unless *model* is set too, only the phrases listen. The key may be repeated,
	also as *keyword*. A phrase with a comma in it goes in quotes, after
	*keyword* or beside other phrases.

*sentences* = _file_|none
	Commands with intents and slots, in the YAML of Home Assistant's hassil. The
	manual's page on phrases describes it. A reload reads the file again. Unless
	*model* is set too, only sentences and phrases are heard. *kwsd-wyoming*
	does not listen for them, but offers the keywords of *after*. The default is none.

*after* = _phrase_[, _phrase_]...|none
	Up to 8 keywords, after each of which one sentence counts if it begins within
	5 s. One that no model has is added as a phrase, in the language of the
	sentences. With none, the default, sentences always count.

*confirmer* = _folder_|none|auto
	The Whisper model that confirms doubtful matches. With auto, kwsd
	uses the one from *kwsd-confirmer-download*(8) as soon as it is installed.
	A relative path starts in this file's folder, and a folder that is missing
	is an error.

*model* = _model_[, _model_]...|auto
	The models to listen with. Each is the name of a built-in model (*commands*
	or *wake-words*), the name of one in _/etc/kwsd/models_, a microWakeWord
	manifest, an openWakeWord head, a word from *kwsctl teach*,
	or an APUM, TFLite or TOSA file with its card beside it. A relative
	path starts in this file's folder, and needs a dot or a slash. The key may be
	repeated, and an item with a comma in it goes in quotes.

	Each model gives the events that it would give alone. If two have the same
	keyword, each fires its own event, and a threshold for it sets both. Only
	*commands* without a gate gains from the phrases: it hears one that was found as
	silence, so that a word may follow it closely.

	The first model may be auto, which is *commands*. If the APU model is
	installed, as _/lib/firmware/retrosoc/apu-kws.apum_, it is the gate of
	*commands* for as long as an APU runs it. With *verifier* = none, the APU
	model listens alone.

*verifier* = _model_|none|auto
	A model that runs on the CPU behind the first *model*. That one is then only
	a gate, which lets the verifier run for half a second whenever it hears a
	keyword or is unsure. The verifier supplies the keywords and their settings.
	A gate that lacks one of the verifier's keywords is refused. With auto, there
	is no verifier except the one that *model* = auto brings.

*backend* = auto|apu|apu-listen|cpu
	See *kwsd*(8).

*threshold* = _confidence_|auto
	The confidence that every keyword needs, from 0 to 1. With auto, here and in
	the next two keys, each model's card decides, and a phrase has a threshold
	of 0.5. A keyword with less confidence
	still fires if *kwsd-confirmer*(8) clearly hears it.

*debounce* = _windows_|auto
	How many windows in a row must hold a keyword for it to fire, from 1 to 5.
	There are ten a second. This key and the next do not apply to phrases, or to
	microWakeWord's models. An openWakeWord head takes only this one, and has a
	window every 80 ms.

*release* = _windows_|auto
	How many windows in a row must then lack it before it can fire again, from 1
	to 255.

*skip-quiet* = yes|no
	Whether to pass over windows of silence or steady noise. The default is yes.

*keep-recent* = _number_
	How many events *kwsd*(8) keeps with their sound, and as many near misses, for
	*kwsctl recent*. It is from 0, the default, to 32. Each holds up to 5 s and takes
	160 kB. They are only in memory, and on the system bus only root and the kwsd group
	can get them. A pause, a restart or another number forgets them.

	A near miss is a phrase or a taught word that lacks up to a factor of ten in rarity,
	which is a confidence from 0.4 at a threshold of 0.5, or one that the confirmer has
	turned down. A model's keyword has near misses only with the confirmer, and so has a
	phrase while *reference-channel* is set.

# THRESHOLDS

In the section *[thresholds]* each key is a keyword, and its value overrides
*threshold* for that word. 1 turns it off. A word that is in neither a model nor
*keywords* is an error.

# EXAMPLE

```
device = hw:CARD=Device
gain = 6 dB
keywords = hey oven, lights on, stop timer
model = commands, wake-words

[thresholds]
stop = 0.6
up = 1
```

# SEE ALSO

*kwsd*(8), *kwsctl*(1), *kwsd-confirmer*(8), *arecord*(1)
