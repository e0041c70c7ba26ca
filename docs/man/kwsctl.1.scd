kwsctl(1)

; SPDX-License-Identifier: GPL-2.0-only OR MIT

# NAME

kwsctl - spot keywords in recordings, inspect models, and talk to kwsd

# SYNOPSIS

*kwsctl* _command_ [_option_...] [_argument_...]

# DESCRIPTION

_audio_ is a file, or *-* for standard input. WAV and FLAC files are read
directly, and every other format through *ffmpeg*(1). A recording that is cut or
ambiguous gives its results, then one line with the cause and exit status 1.

_model_ is *commands* (the default), *wake-words*, a microWakeWord manifest
(_NAME.json_), an openWakeWord head, a word from *teach*, or an APUM, TFLite or TOSA file with its card, _NAME.ini_, beside
it. Any other name, such as *okay_nabu*, is looked up in *KWS_MODEL_PATH*,
_~/.local/share/kwsd/models_, _/etc/kwsd/models_ and _/usr/share/kwsd/models_.

_phrase_ is text, in English unless it starts with a code such as *[de]*, that takes up to 3 s to say, such as *"hey oven"*. It
is read as *kwsd.conf*(5) describes. *"mycroft=M AY K R AO F T"* gives its sounds
in ARPAbet, with *|* between pronunciations.

A phrase that is too short to be told from other talk is refused, unless it has a
threshold: from *--threshold* for *detect*, and from *kwsd.conf*(5) for the commands
that use kwsd. The words of the model *commands*, such as yes and no, are always
taken, and that model listens for them.

Each phrase is an argument of its own, so a list such as *"hey oven, stop timer"* is
refused. A comma is taken after a greeting (*"hey, oven"*), before please or thanks,
in a number, and where it sets one word apart in a sentence (*"Jarvis, lights on!"*).
Commas are not heard, so any other can be left out. *keyword* takes every comma.

With *--json* a command prints one JSON object a line. Later versions may add
fields. Every command takes *--help*.

# COMMANDS FOR RECORDINGS

*detect* [_option_...] _audio_...
	Print the keywords in each recording, as *kwsd*(8) would hear them. The JSON
	fields are *keyword*, *confidence* (0 to 1), *time* and *sample* (the point
	by which it had been said, in seconds and in 16 kHz samples), *start* (the
	earliest that it can have begun, in seconds), *level* (the loudest 100 ms of
	the last second, in dBFS), *model*, *channel*, *backend* and *file*.
	_audio_ may also be a folder; see *SEARCHING MANY RECORDINGS*.

*explain* [*--at* _time_] [*--picture* _file.svg_] [_option_...] _audio_
	Say why each keyword fired or did not: the sounds that were heard, how each word
	of a phrase matched, the rival that won, the confirmer's verdict, and what to do.
	It takes the *OPTIONS OF DETECT*, but for *--stats*. Of more than three keywords,
	it shows those that fired or came near. Sentences are not explained. The wording
	may change, so it is not for scripts.

	It takes up to 30 s. In a longer recording, *--at* chooses about 4 s before and
	2 s after a _time_, which is in seconds or as in *1:02:03.4*. The models then start
	there, so a confidence may differ a little from that of *detect*. *--picture* also
	draws the spectrogram, the sounds and each confidence against its threshold.

*explain* *--event* _event_ [*--bus* _bus_] [*--confirmer* _folder_] [*--picture* _file.svg_]
	The same for an _event_ of *recent*. Its sound is heard again with the models,
	phrases and thresholds that kwsd has now, but with the default confirmer, debounce
	and release.

*classify* [*--model* _model_] [*--json*] [*--features*] _file_
	Judge each consecutive second alone. With *--features*, _file_ holds
	records of the model's front end in place of audio. The JSON fields are
	*index*, *label*, *confidence* and *scores* (the signed output bytes).

*features* [*--frontend* *mfcc*|*logmel*|*micro*] _audio_
	Write the raw features of each consecutive second: 490 bytes for mfcc, the
	default, and 1960 for logmel and micro.

*classify* and *features* take 16 kHz mono samples exactly as they are, and
convert other audio first. They pad the last second with zeros.

# HEADERLESS PCM

*detect*, *explain*, *teach*, *classify* and *features* read samples that have no header when they
are given all three of these options.

*--format* _name_
	*S16_LE*, *S24_3LE* (three bytes), *S24_LE* (the low three of four),
	*S32_LE*, *FLOAT_LE*, the same with *\_BE*, *S8* or *U8*. The names of
	FFmpeg, PulseAudio and PipeWire, such as *s16le* and *f32*, are taken too.

*--rate* _hertz_
	Frames a second, from 1000 to 768000.

*--channels* _number_
	Samples in a frame, from 1 to 64.

# OPTIONS OF DETECT

The options that are named after a key of *kwsd.conf*(5) override it, and take *auto*
wherever it does.

*--config* _file_
	Start from these settings of *kwsd*(8), so that the events are those that it would
	give. *device*, *rate*, *format* and *channels* describe the microphone, and do
	not apply. No file is read by default.

*--model* _model_
	A model to listen with. It may be repeated, for up to 64. Each gives the
	events that it would give alone, also for a keyword that another has.

*--language* _code_
	The language of the *--keyword* flags that follow; see *kwsd.conf*(5).

*--keyword* _phrase_
	A phrase to listen for, typed as text. It may be repeated, for up to 512.
	Without *--model*, only the phrases listen.

*--sentences* _file_, *--after* _phrase_
	Commands with slots, and a keyword after which they count, which may be
	repeated; see *kwsd.conf*(5). In JSON their events gain *intent*, which is
	null if it was not understood, and the object *slots*.

*--confirmer* _folder_|*none*
	The Whisper model that confirms keywords; see *kwsd-confirmer*(8). The default
	is the downloaded one, if there is one.

*--verifier* _model_
	A model that decides. The first *--model* is then only its gate, and must
	have each of its keywords. The default is *none*.

*--backend* *auto*|*apu*|*cpu*
	Where the model runs. *auto* uses an APU if one is ready and the model is
	the APU model as an APUM image.

*--threshold* [_keyword_=]_confidence_
	The least confidence of one keyword or of all, from 0 to 1; 1 turns it off.
	It may be repeated, and a later one wins. A keyword with less confidence
	still fires if *kwsd-confirmer*(8) clearly hears it.

*--debounce* _windows_, *--release* _windows_
	A keyword fires when it has been heard in *--debounce* windows in a row, up
	to 5. It can fire again after *--release* windows without it. There are ten
	windows a second. Neither option applies to phrases or streaming models.

*--channel* *auto*|_number_
	The channel to listen to, from 1. With *auto*, each is judged, and a word
	gives one event.

*--reference-channel* *none*|_number_
	The channel that carries what the device played. Its echo is cancelled in the
	others, and a keyword that the device said itself gives no event.

*--gain* _decibels_
	Amplify the audio, by -60 to 60 dB.

*--no-skip*
	Run the model on silence and steady noise too.

*--stats*
	End with a JSON object on standard error that counts *windows*, those
	*skipped*, those judged by the *cpu* and the *apu*, those *verified*, and
	*events*.

# SEARCHING MANY RECORDINGS

Given a folder, *detect* hears the files under it that are named like audio or video,
such as _\*.wav_, _\*.mp3_ or _\*.mkv_, in the order of their names. It passes over
hidden files and links to folders. A file that cannot be read is reported, the others are
still heard, and the exit status is 1. A terminal shows how much has been heard.

*--phrases* _file_
	Take each line as a *--keyword*. Empty lines, and lines that start with *#*, are
	passed over. The file is UTF-8, of up to 1 MiB.

*--jobs* _number_
	Hear up to so many recordings at once, from 1 to 64. The default is one for each
	core. The output does not depend on it. Each job has its own models and its own
	*kwsd-confirmer*(8), and one recording is never shared between jobs.

*--clips* _folder_
	Save each hit as 16 kHz mono WAV, with 0.75 s before and after it. The folder is
	made if it is missing. A clip is named after the number and name of its recording,
	its start and its keyword, and replaces a file of that name. The JSON gains *clip*.

*--clock*
	Print times as _hours_:_minutes_:_seconds_.

Each of the following replaces the usual output, as *--json* does, and gives a sentence
with its intent and slots.

*--csv*
	A table with the columns *file*, *clock*, *start*, *time*, *keyword*, *confidence*,
	*level*, *channel*, *model*, *clip*, *intent* and *slots*, which is a JSON object. Text
	that a spreadsheet would take for a formula gets an apostrophe in front.

*--labels*
	A label track of one recording, for Audacity's File > Import > Labels.

*--html*
	One page that plays the hits. It holds their sound, at about 100 kB each, and needs
	no other file.

# COMMANDS FOR PHRASES AND MODELS

*keyword* [*--json*] [*--language* _code_] _phrase_...
	Show how each phrase is pronounced, and how good a keyword it is. The JSON
	fields are *keyword*, *phonemes* (a list of pronunciations), *quality*
	(*good*, *fair*, *too short*, *too common* or *not English*), *threshold*, *false_an_hour*
	(the false events to expect in an hour of talk), *said_an_hour* (how often
	talk holds the phrase itself), *advice* and *collides_with* (those of the other
	phrases that differ from it in two phonemes or fewer). For a phrase that is too
	short, *threshold* is the highest at which it can be heard inside a sentence.

*teach* [_option_...] _name_ [_audio_...]
	Make a keyword, in any language, of three takes. Without _audio_, ask for
	each, and listen through kwsd or, if that is not running, through ALSA's
	default device. One recording, of up to 60 s, may hold all the takes. A take
	that is silent, clipped, under 0.2 s, over 3.2 s or unlike the others is
	refused, and with recordings nothing is then saved. The file is a _model_. It
	keeps the takes, up to 32, so only its owner can read it. If _name_ is that of
	a typed phrase, it mends that phrase when both listen.

	*--output* _file_
		The default is in _~/.local/share/kwsd/models_, where _name_ finds it.
		An earlier taught word is replaced, but no other file.

	*--add*
		Keep what the file has, and add these takes as another voice.

	*--not*
		Keep what the file has, and add these as what must not fire.

	*--bus* *system*|*user*, *--device* _pcm_
		Listen through the kwsd of this bus, or through this ALSA device.

*model info* [*--json*] _model_
	List the labels, operators, shapes, multiplies and memory, and say whether
	the APU can run the model. For a file that Vela compiled, or a driver payload
	on its own, name the Ethos-U that it is for, and list its sizes, the NPU's
	operations and the operators left to the CPU. For a taught word, list its
	*takes*, each with its *seconds* and its *voice*, which is 0 for what must not
	fire.

*model check* [*--json*] _model_
	Load the model and its card as kwsd would, and say what is wrong.

*model convert* _in.tflite_ _out.apum_
	Pack the APU model as an APUM image. _in.tflite_ must be MLPerf Tiny's
	_kws_ref_model.tflite_, since the APU runs no other.

*firmware* _in.tflite_ _folder_
	Write the three images that the driver asks for under _folder_/retrosoc.

*bench* [*--model* _model_]... [*--json*]
	Measure what the models cost together on this CPU. The JSON fields are
	*model* (the first), *models*, *kernels*, *frontend_us*, *network_us*,
	*step_us* and *quiet_step_us*.

# COMMANDS FOR THE DAEMON

Each takes *--bus* *system*|*user*. Without it, kwsctl uses the bus that has
kwsd, trying the user's first. On the system bus all but *status* need root or
the kwsd group.

*wait*, *on* and *record* add a _phrase_ that kwsd lacks, for as long as they run.
They wait for kwsd to start, outlive its restart, and fail if the bus goes away or
a reload leaves no room for one of their phrases.
What two models or two spellings of a phrase hear counts once.

*wait* and *on* also act on sentences, and then need no _phrase_. *--sentences*
_file_ has kwsd listen for those of the file while they run, and *--after* _phrase_
gives them a wake phrase. *--intent* _name_ acts only on that intent, or with \*
on every answer; without *--sentences*, it means the sentences of *kwsd.conf*(5).
Both may be repeated.

*wait* [*--json*] [*--timeout* _seconds_] _phrase_...
	Wait until one of the phrases is said, and print it. *--json* prints the
	event, as *monitor* does. Of a sentence it prints the intent, or "not
	understood", and then a line _name_=_value_ for each slot.

*on* [*--json*] _phrase_... *--* _command_ [_argument_...]
	Run _command_ each time that one of the phrases is said. It runs without a
	shell, with *KWS_KEYWORD*, *KWS_CONFIDENCE* and *KWS_SEQUENCE* (the event's
	number) in its environment. One command runs at a time. Up to 4 events wait
	for it, in order, and more are dropped with a message. *--json* prints each
	event when its command has ended, with the exit *status*, or null if it was
	not run.

	A sentence has its intent in *KWS_INTENT*, which is empty if it was not
	understood. Each slot is text in *KWS_SLOT_NAME*, with the name in capitals
	and \_ for any other sign than a letter or a digit.

*record* [_option_...] *--after* _phrase_ _file_|*-*
	Wait for _phrase_, and write what is said next as 16 kHz mono WAV. *--after*
	may be repeated. The recording starts 0.3 s before the event of a phrase, and
	0.5 s before that of a model's word, so it may hold the keyword's last
	sounds. It is written when it has ended. The phoneme model decides what is
	speech, so a chime is none. Music is passed over best if it already played
	before the phrase.

	*--limit* _seconds_ is its greatest length: 15 by default, and up to 600.
	*--timeout* _seconds_ limits the wait for the phrase. *--json* prints the
	event, with *file*, *first_sample*, *seconds* and *end*; with *-* it goes to
	standard error. *end* is *pause* (0.8 s without speech), *no speech* (in
	4 s), *limit*, *stalled* (no audio came for 3 s) or *cut* (kwsd was paused,
	stopped or lost audio). After *cut* the file is written, and the exit status
	is 1.

*recent* [*--json*]
	List the events and near misses that kwsd keeps with *keep-recent* in
	*kwsd.conf*(5), the oldest first. The JSON fields are those of *GetRecent* in
	*org.kwsd.Spotter1*(5). Below, an _event_ is a number from this list, or *last*
	for the latest keyword that fired. A sentence can only be saved.

*recent* *--save* _file_|*-* _event_
	Write its sound as 16 kHz mono WAV, which only its owner can read.

*recent* *--right*|*--wrong* [*--output* _file_] _event_...
	Hand up to 16 events of one keyword to *teach --add* or to *teach --not*. A keyword
	that has not been taught before needs two that are right.

*threshold* [*--json*] [_keyword_] _confidence_
	Set the confidence that _keyword_ needs, or that every keyword needs, until
	the next reload or restart. It is from 0 to 1, and 1 turns a keyword off.

*reload* [*--json*]
	Make kwsd read its settings and models again. If one is bad, this says why,
	and the running settings stay. Here and for *threshold*, *--json* prints the
	*models* and *thresholds* that result.

*status* [*--json*]
	Show whether kwsd can hear and, if not, why and what to do. The JSON has the
	properties of *org.kwsd.Spotter1*(5), with names such as *backend_reason*.
	For root and the group it also has *counters*, *phrases*, *sentences*,
	*confirmer* and *confirmer_detail*.

*monitor* [*--json*] [*--count* _number_] [_keyword_...]
	Print every keyword as it is heard, or only those that are named. With
	*--count*, exit after that many. The JSON fields are *keyword*, *confidence*,
	*time* (in seconds) and the details of *Detected* in *org.kwsd.Spotter1*(5),
	except that *start* is in seconds. A jump in *sequence* means that events
	were missed. Unless keywords are named, it prints the answers to sentences too,
	with *intent*, *slots* and *owner*.

*meter*
	Show the level, clipping and each keyword's score against its threshold,
	live, to see why a word is missed.

*pause*, *resume*
	Close the microphone, and open it again. A pause lasts until *resume*, also
	across restarts of kwsd.

# ENVIRONMENT

*KWS_KERNELS*
	The kernels to use in place of the fastest that the CPU runs, such as
	*plain*. All give the same results. A wrong name lists the choices.

*KWS_MODEL_PATH*
	Folders, with colons between, in which a model's name is looked up first.

# EXIT STATUS

0 on success, 1 on failure, 2 on bad usage, and 124 when *--timeout* has passed.

# EXAMPLES

Listen to a microphone without the daemon:

	arecord -q -f S16_LE -r 16000 | kwsctl detect -

Ask a question, and act on the answer:

	test "$(kwsctl wait --timeout 10 yes no)" = yes && echo agreed

Run a command for each phrase:

	kwsctl on "lights on" -- mosquitto_pub -t kitchen/lights -m on

# SEE ALSO

*kwsd*(8), *kwsd.conf*(5), *kwsd-confirmer*(8), *org.kwsd.Spotter1*(5), *apuctl*(1)
