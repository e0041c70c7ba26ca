kwsd-confirmer(8)

; SPDX-License-Identifier: GPL-2.0-only OR MIT

# NAME

kwsd-confirmer, kwsd-confirmer-download - confirm keywords with Whisper

# SYNOPSIS

*kwsd-confirmer-download* [--from _folder_] [--into _folder_] [tiny|base]

*kwsd-confirmer check* [--json] [_folder_]

*kwsd-confirmer serve* _folder_

# DESCRIPTION

A small phoneme model listens for typed phrases, and finds matches.
*kwsd-confirmer* scores the doubtful ones with OpenAI's Whisper, so that fewer
phrases are missed and fewer fire wrongly. It also scores the near misses of other models, for keywords
of more than one syllable. *kwsd*(8), *kwsctl detect*, *kwsd-wyoming*(8) and libkws start it
themselves once a model is installed:

```
sudo kwsd-confirmer-download
```

Their option *--confirmer* takes another model's folder, or *none*.

The process runs on one thread at niceness 10, and a seccomp filter keeps it
from opening sockets and running programs. It rounds the weights to bytes as it
loads them, so it takes about 60 MB of memory with tiny, and does not read the
files again.

# COMMANDS

*kwsd-confirmer-download* [tiny|base]
	Download _openai/whisper-tiny_ (151 MB, the default) or
	_openai/whisper-base_ (290 MB, at about twice the CPU) from huggingface.co, at a
	fixed revision. Check each file's SHA-256, point the link _confirmer_ at
	the model, and print the model's folder. Files that are installed and whole
	are kept. A failure leaves the installed model as it was.

	A transfer that breaks off is resumed, by the next run if five tries in a row
	bring nothing. If the hub asks to wait, this waits, for up to an hour.

	*--from* _folder_ copies the files from there, for a machine without a
	network. *--into* _folder_ replaces _/usr/local/share/kwsd_, or
	_~/.local/share/kwsd_ for a user other than root. The system service sees
	only root's download. A program that already runs a model changes to the
	new one when it restarts.

*kwsd-confirmer check* [_folder_]
	Load the default model or the one in _folder_, run it once and name it.
	*--json* prints an object with *model* and *folder*.

*kwsd-confirmer serve* _folder_
	Score matches for the parent process, over the socket on standard input.
	This protocol is private to one release.

# MODELS

A model is a folder with _config.json_, _vocab.json_ and _model.safetensors_, as the
publisher ships them. Other sizes of Whisper load too, but only tiny and base are
tested. The weights can be F32, F16 or BF16. Whisper is not part of kwsd, and its
model cards state its licence.

A file that is missing, cut short or inconsistent is refused by name. If
_config.json_ is the published one of tiny or base, any changed byte in the other
files is refused too. Downloading again repairs them.

# THE SCORE

The audio is scaled to a peak of 0.3, and Whisper's encoder runs on it and about
a second of silence only, 4 s at most. Nothing is decoded. Each reading is forced as the start
of a transcript in its language. The phrase is the words that the search used, so "$5"
is "five dollars", and Whisper may write no digit unless a reading has one.

The phrase is forced in lower case, with a first capital and in title case, and
the probabilities of these spellings are added. The other readings take the case
of the likeliest. All terms below are natural logarithms. The score starts at a
constant, and then:

- It gains by the amount, up to 16, by which the phrase is likelier than in
  digital silence. That makes names and common words comparable.
- It loses by what the weakest of several words lacks of a gain of 2.5.
- It loses by the lead of Whisper's own choice of tokens, in the word where that
  is largest.
- It loses by what Whisper's objection to a word has above 3. The objection
  is that lead, with each token's share multiplied by the probability of
  Whisper's choice.
- It loses by the lead of the likeliest reading that lacks one word.
- In a call of several words, it gains by how unlikely the phrase is apart from
  that lead, up to 12. Where Whisper is unsure of all, its own choice says little.
- A call of one word scores at least by its gain over silence, less half the
  objection. So a name that Whisper cannot spell is not turned down for that.
- It is at least 8 if the phrase is above -6 and Whisper's own lead is under 3.
  Only that makes a model's near miss fire.
- For a typed phrase of seven phonemes or fewer, it is at most the amount, if any,
  by which its gain over silence passes a limit. Many words are like so short a
  phrase.
- It is at most 1.5 times the amount by which the phrase's lead passes 1, over each
  opposite and each of the four keywords that are most like it.

The constant, the weights and the limit were fitted with tiny, on validation
audio. There is one set each for a call of one word, a longer call, a phrase
inside English talk, and a phrase in another language. A phrase of more than 64
tokens gets no score, and the other readings are left out past 192 tokens. The
scores of silence are kept for 1,024 phrases.

# STATES

The program that runs the confirmer never waits for it on live audio, and asks only
what can be answered within 1.5 s. When streams compete, the one whose last turn was
longest ago comes first. Any other match is judged at once by its own confidence.

*off*
	The setting is *none*.

*idle*
	There is no phrase and no keyword of several syllables, so it is not run.

*absent*
	The default model or the program is not installed. They are used as soon as
	they appear.

*starting*, *ready*
	The model is being loaded, or is in use.

*slow*
	The last match had no score within 1.5 s. A recording has no such limit.

*failed*
	The model is missing or damaged, or the process has
	ended or was silent for 2 minutes. It is started again after 1 s, doubling up to
	60 s, and at each reload.

# FILES

_kwsd/confirmer_
	The default model. It is looked for under *XDG_DATA_HOME*
	(_~/.local/share_), and then under each of *XDG_DATA_DIRS*
	(_/usr/local/share_ and _/usr/share_).

# ENVIRONMENT

*HF_ENDPOINT*
	A mirror to download from. The proxy variables of *curl*(1) apply too.

*HF_TOKEN*
	A token for huggingface.co, or for *HF_ENDPOINT* if that is set. No host that
	they redirect to gets it. *sudo* passes it on only with *--preserve-env=HF_TOKEN*.

*KWSD_CONFIRMER_KERNELS*
	*generic*, *avx2*, *avx512* or on 32-bit Arm *neon*, in place of the fastest that the CPU has.

# EXIT STATUS

0 on success, 1 for a bad model or a failed download, and 2 for bad usage.

# SEE ALSO

*kwsd*(8), *kwsd.conf*(5), *kwsctl*(1), *kwsd-wyoming*(8)
