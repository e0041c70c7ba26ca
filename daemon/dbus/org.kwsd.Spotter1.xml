<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
 "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- SPDX-License-Identifier: GPL-2.0-only OR MIT -->
<node name="/org/kwsd/Spotter1">
  <!--
    org.kwsd.Spotter1:
    @short_description: the D-Bus interface of kwsd

    kwsd has this interface under the bus name org.kwsd.Spotter1, at the path /org/kwsd/Spotter1.
    On the system bus anyone may read the properties, which never tell what was said or which
    phrases a client has added. Receiving the signals and calling the methods takes root or the kwsd
    group. The properties are read-only, and announce their changes.

    kwsd answers within a second, whatever the sound device or the sound server does.

    Later versions may add members, dictionary keys and values of State. Ignore what you do not
    know.
  -->
  <interface name="org.kwsd.Spotter1">
    <!--
      Detected:
      @keyword: The word or phrase. A match rule with arg0='stop' subscribes to one.
      @confidence: From 0 to 1.
      @details: The keys below.

      A keyword was spoken. If two models have the same keyword, each sends its own event.

      - sequence (t): Counts events from 1, since kwsd started.
      - sample (t): The position by which the keyword had been said, in 16 kHz samples since the
        first one that kwsd captured. Audio that was lost or paused is not counted. With the
        apu-listen backend it counts from when the APU started listening. For a phrase it is about
        60 ms after the start of its last sound.
      - start (t): The keyword was said between this position and sample. A phrase starts here.
      - monotonic_usec (t): When that sample was captured, on CLOCK_MONOTONIC.
      - model (s): The model that heard it, as named in Models. For a phrase that a client added it
        may also be "phonemes".
      - level (d): The loudest 100 ms in the second before sample, in dBFS. It is missing with
        apu-listen.
      - channel (u): The channel that heard it, from 1. It is missing with apu-listen.
      - backend (s): What ran the model: cpu, apu or apu-listen.
    -->
    <signal name="Detected">
      <arg name="keyword" type="s"/>
      <arg name="confidence" type="d"/>
      <arg name="details" type="a{sv}"/>
    </signal>

    <!--
      Understood:
      @intent: That of the sentence, or empty if the speech after a wake word was not understood.
      @slots: Each value is text (s), a whole number (x), another number (d) or a boolean (b).
      @words: What was said, or "not understood".
      @confidence: From 0 to 1, and 0.5 or more if there is an intent.
      @details: Those of Detected, and owner (s). That is the unique name of the connection that
        gave the sentences, or empty for those of kwsd.conf.

      The answer to an utterance. Each set of sentences gives its own. Its sequence is counted
      together with that of Detected.
    -->
    <signal name="Understood">
      <arg name="intent" type="s"/>
      <arg name="slots" type="a{sv}"/>
      <arg name="words" type="s"/>
      <arg name="confidence" type="d"/>
      <arg name="details" type="a{sv}"/>
    </signal>

    <!--
      Pause:

      Stop listening until Resume. A pause outlasts the caller, a reload, a crash, a restart of kwsd
      and a reboot. Pausing twice is the same as once.

      When this returns, stored audio is dropped, every stream of OpenAudio has ended, and the
      microphone is closed. If a sound server hangs, kwsd reads no more from it, and the closing
      ends when the server answers again.
    -->
    <method name="Pause"/>

    <!--
      Resume:

      Listen again. If the device is busy or absent, this succeeds and State says so. A word is
      heard from the moment that the device is open.
    -->
    <method name="Resume"/>

    <!--
      Reload:

      Read the configuration and the models again, as on SIGHUP. The device stays open unless its
      settings changed. If the models, the phrases and the backend are the same too, a word in
      progress is still heard. If any setting or model is bad, the error is
      org.kwsd.Spotter1.Error.BadSettings, and the running settings and models all stay. kwsd
      listens on while it reads the file. Up to 64 calls can wait their turn.
    -->
    <method name="Reload"/>

    <!--
      SetThreshold:
      @keyword: A keyword, in any letter case, or "" for all.
      @threshold: From 0 to 1, where 1 turns the keyword off.

      Set the confidence that a keyword needs, in every model that has it, until the next reload.
      An unknown keyword or a threshold out of range gives org.freedesktop.DBus.Error.InvalidArgs.
      So does, with apu-listen, a threshold below the lowest one in the configuration.
    -->
    <method name="SetThreshold">
      <arg name="keyword" type="s" direction="in"/>
      <arg name="threshold" type="d" direction="in"/>
    </method>

    <!--
      AddKeyword:
      @phrase: Text of up to 127 bytes and 3 s, or TEXT=PHONEMES in ARPAbet or IPA. It is English, unless it starts with a code such as [de].
      @keyword: The keyword that its events will have.

      Listen for a phrase until RemoveKeyword, or until the caller's connection closes. It outlasts
      a reload and a pause. After a restart of kwsd, add it again. Its events go to every subscriber,
      and SetThreshold and the setting threshold apply to it. No property and no log line names it.

      If kwsd already has that keyword, in any letter case, it keeps its spelling and threshold. So
      several clients may add the same phrase: it fires once, and stays until the last has left. If
      a reload removes a configured keyword that a client has added too, it stays as a phrase.

      If the phrase is too short but is a word of the model commands, such as "yes", that model
      listens for it.

      - org.freedesktop.DBus.Error.InvalidArgs: The phrase cannot be pronounced, is too long, looks
        like a list with commas, or is there already with other phonemes than those given. Or it is
        too short, and the configuration gives it no threshold.
      - org.freedesktop.DBus.Error.LimitsExceeded: This connection has added 64 keywords, all
        clients together 256, or kwsd has 512 phrases.
      - org.freedesktop.DBus.Error.NotSupported: The backend is apu-listen, which hears only the
        APU model's ten words. Phrases that were added earlier are not heard with that backend.
    -->
    <method name="AddKeyword">
      <arg name="phrase" type="s" direction="in"/>
      <arg name="keyword" type="s" direction="out"/>
    </method>

    <!--
      RemoveKeyword:
      @phrase: As given to AddKeyword, in any letter case.

      Take back this connection's AddKeyword, however often that was called. If there was none, the
      error is org.freedesktop.DBus.Error.InvalidArgs.
    -->
    <method name="RemoveKeyword">
      <arg name="phrase" type="s" direction="in"/>
    </method>

    <!--
      SetSentences:
      @yaml: The text of a file of sentences, as for kwsd.conf(5), or empty to take them back.
      @after: Up to 8 keywords after which they count; add a phrase with AddKeyword first. With
        none, they always count.

      Listen for these sentences for as long as this connection lasts, in place of any that it gave
      before. They outlast a reload. A mistake is org.freedesktop.DBus.Error.InvalidArgs, which
      names the line, and the earlier sentences then stay. Up to 15 connections can have sentences;
      for another, the error is org.freedesktop.DBus.Error.LimitsExceeded.

      Outside English, thousands of words take seconds to prepare. kwsd goes on listening and
      answering meanwhile, and replies when the sentences count. Up to 32 calls can wait their turn,
      and 4 of them from one connection.
    -->
    <method name="SetSentences">
      <arg name="yaml" type="s" direction="in"/>
      <arg name="after" type="as" direction="in"/>
    </method>

    <!--
      GetSentences:
      @sentences: The keys below, for each set of sentences that kwsd listens for.

      - intents (as): The names of its intents.
      - after (as): The keywords after which it counts. With none, it always does.
      - language (s): Its code, such as en.
      - owner (s): As in Understood.
    -->
    <method name="GetSentences">
      <arg name="sentences" type="aa{sv}" direction="out"/>
    </method>

    <!--
      GetPhrases:
      @phrases: The keys below, for each typed phrase that kwsd listens for.

      - phonemes (s): Its pronunciations in ARPAbet, with | between them. Empty if the model
        commands listens for it.
      - threshold (d): The confidence that it needs.
      - origin (s): configuration or client.
    -->
    <method name="GetPhrases">
      <arg name="phrases" type="a{sa{sv}}" direction="out"/>
    </method>

    <!-- PhrasesChanged: GetPhrases may have another answer now. -->
    <signal name="PhrasesChanged"/>

    <!--
      GetConfirmer:
      @state: One of the values below.
      @detail: Its model and folder, or what is wrong, for people to read.

      Whether kwsd-confirmer(8) checks doubtful matches of keywords. Where it gives no answer
      within 1.5 s, the match is judged by its own confidence.

      - idle: There is no phrase and no keyword of several syllables, so it does not run.
      - off: The setting confirmer is none.
      - absent: No model has been downloaded, or the program is not installed. kwsd looks again
        every 5 s.
      - starting: It loads its model.
      - ready: It runs.
      - slow: Its last answer did not come in time.
      - failed: It has ended, or its model is damaged. kwsd starts it again after 1 s, and twice as
        long after each failure, up to a minute.
    -->
    <method name="GetConfirmer">
      <arg name="state" type="s" direction="out"/>
      <arg name="detail" type="s" direction="out"/>
    </method>

    <!--
      OpenAudio:
      @sequence: The event to start at, or 0 to start now.
      @lead_ms: How long before the event's sample to start, up to 4000. It is 0 without an event.
      @audio: A stream socket to read: 16 kHz mono signed 16-bit samples, in the host's byte order.
      @sample: The position of the first sample, as in Detected.

      Get the audio that kwsd hears, from the stored past and on live, with no gap between the
      two. A lead that reaches past the opening of the device or a gap is cut short there. It is
      the event's channel throughout, without the echo of a reference channel.

      The stream gives end of file on Pause, on a change of device and when kwsd exits. If the
      reader falls 8 s behind what its socket holds, the device loses audio or kwsd crashes, reading
      fails with ECONNRESET after the last good sample. Close the descriptor to end it.

      - org.kwsd.Spotter1.Error.Expired: The start is more than 8 s ago, or the event came before a
        pause or gap.
      - org.kwsd.Spotter1.Error.Paused: kwsd is paused.
      - org.freedesktop.DBus.Error.LimitsExceeded: There are 4 streams for this connection, or 64 in
        all.
      - org.freedesktop.DBus.Error.InvalidArgs: There has been no such event, or the lead is wrong.
      - org.freedesktop.DBus.Error.NotSupported: The backend is apu-listen.
    -->
    <method name="OpenAudio">
      <arg name="sequence" type="t" direction="in"/>
      <arg name="lead_ms" type="u" direction="in"/>
      <arg name="audio" type="h" direction="out"/>
      <arg name="sample" type="t" direction="out"/>
    </method>

    <!-- AudioReadersChanged: A stream of OpenAudio has begun or ended. -->
    <signal name="AudioReadersChanged"/>

    <!--
      GetRecent:
      @matches: The events and near misses that are kept, the oldest first.

      List what the setting keep-recent of kwsd.conf(5) has kept. Pause forgets it all. Without
      that setting, this fails with org.freedesktop.DBus.Error.NotSupported. Each match has these
      keys, and later versions may add others:

      - id (t): Its number for GetRecentAudio, which counts up from 1.
      - outcome (s): "fired", "near miss", or "sentence" for an answer of Understood.
      - keyword (s), confidence (d), start (t), sample (t), channel (u): As in Detected.
      - first_sample (t): The position at which its sound begins.
      - realtime_usec (t): When it was decided, in microseconds since 1970.
    -->
    <method name="GetRecent">
      <arg name="matches" type="aa{sv}" direction="out"/>
    </method>

    <!--
      GetRecentAudio:
      @id: The number of a match.
      @samples: Up to 5 s at 16 kHz, from 1 s before the match to 0.5 s after it.

      Get the sound of a match that is kept, as OpenAudio would have given it. For any other, this
      fails with org.kwsd.Spotter1.Error.Expired.
    -->
    <method name="GetRecentAudio">
      <arg name="id" type="t" direction="in"/>
      <arg name="samples" type="an" direction="out"/>
    </method>

    <!--
      GetCounters:
      @counters: The keys below. Samples are counted at 16 kHz.

      These are totals since kwsd started:

      - events: Keywords that were published.
      - samples: Audio that was heard.
      - lost_samples: Audio that was lost to overruns and outages, going by the clock.
      - clipped_samples: Samples at full scale, before or after the gain.
      - overruns: Times that kwsd fell a second behind, and dropped the stale audio.
      - reopens: Times that an open device failed.
      - windows: Runs that were due, summed over the models. Of these, skipped_windows were quiet,
        cpu_windows and apu_windows were judged there, and verified_windows went to the verifier.
      - scored_matches: Doubtful matches that the confirmer scored.
      - unscored_matches: Those that were judged without it, since it was busy, late or had failed.
      - apu_failures: Times that the APU failed while it was in use.
      - slow_readers: Streams of OpenAudio that were cut off.

      This holds now:

      - audio_readers: Streams of OpenAudio that are open.

      These describe the device since it was last opened:

      - peak: The largest sample, up to 32768.
      - channel: The channel that OpenAudio gives without an event, from 1, or 0 if no ALSA device
        is open. It is that of the latest event, or else the one that sounds most like speech.
      - reference_channel: The channel whose echo is cancelled, or 0.
      - echo_reduction: By how many whole decibels that made the latest 5 s of playback quieter. It
        is missing until 5 s have played.
      - stated_rate: The rate that the device says it has, in Hz.
      - measured_rate: The rate at which it has delivered in the last 4 s. It is 0 for a file or
        FIFO, and while the audio comes unevenly.

      These describe its last 10 s of audio, and give the warnings of kwsctl status:

      - recent_samples: How much audio that is.
      - recent_peak: Its largest sample.
      - recent_audible_samples: The audio in blocks of 10 ms that reach -60 dBFS, and are more than
        the amplified flicker of the device's last bits.
      - recent_clipped_samples: Samples that the device delivered at full scale.
      - recent_overdriven_samples: Samples that only the gain took to full scale.
      - recent_lost_samples: Audio that was lost to overruns.
    -->
    <method name="GetCounters">
      <arg name="counters" type="a{st}" direction="out"/>
    </method>

    <!--
      State:

      Whether kwsd can hear. In absent and the states below it, kwsd keeps trying the device.

      - listening: The device is open.
      - paused: A client has called Pause.
      - silent: The device has sent only zeros for 30 s.
      - absent: The device, or its source in a sound server, is not there.
      - busy: Another program has it.
      - denied: kwsd lacks the permission.
      - unreachable: Its sound server is not running, or does not answer.
      - stalled: It has sent nothing for 2 s.
      - failed: Any other error.
    -->
    <property name="State" type="s" access="read"/>

    <!-- Problem: Why kwsd cannot hear, for people to read. Empty while it can. -->
    <property name="Problem" type="s" access="read"/>

    <!-- Advice: What to do about the Problem. -->
    <property name="Advice" type="s" access="read"/>

    <!-- Warnings: Other things to put right, such as a reload that failed. -->
    <property name="Warnings" type="as" access="read"/>

    <!-- Device: The ALSA PCM's name or, with apu-listen, the APU's path. -->
    <property name="Device" type="s" access="read"/>

    <!-- Format: What the device delivers, for people to read. Empty while it is closed. -->
    <property name="Format" type="s" access="read"/>

    <!-- Backend: apu or apu-listen while the APU runs a model, and otherwise cpu. -->
    <property name="Backend" type="s" access="read"/>

    <!-- BackendReason: Why that is not the APU. Empty if it is. -->
    <property name="BackendReason" type="s" access="read"/>

    <!-- Model: The first of Models. -->
    <property name="Model" type="s" access="read"/>

    <!-- Models: The models that listen now, each by its name or its absolute path. -->
    <property name="Models" type="as" access="read"/>

    <!-- Verifier: The model for which the first one is a gate. Empty if there is none. -->
    <property name="Verifier" type="s" access="read"/>

    <!-- Keywords: The configured words and phrases that can fire, in any model. -->
    <property name="Keywords" type="as" access="read"/>

    <!--
      Thresholds:

      The threshold of each configured keyword, also of those that are turned off. For a keyword
      that several models have, it is that of the first.
    -->
    <property name="Thresholds" type="a{sd}" access="read"/>

    <!--
      AudioReaders:

      How many streams of OpenAudio are open. On the system bus it leaves out those that start at an
      event, which would show everyone when a keyword was said. GetCounters counts them all.
    -->
    <property name="AudioReaders" type="u" access="read"/>
  </interface>
</node>
