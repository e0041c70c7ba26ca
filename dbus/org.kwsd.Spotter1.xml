<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
 "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- SPDX-License-Identifier: GPL-2.0-only OR MIT -->
<node name="/org/kwsd/Spotter1">
  <!--
    org.kwsd.Spotter1:
    @short_description: the D-Bus interface of kwsd

    kwsd has this interface under the bus name org.kwsd.Spotter1, at the path /org/kwsd/Spotter1.
    On the system bus anyone may read the properties, which never tell what was said. Receiving
    Detected and calling the methods takes root or the kwsd group. The properties are read-only,
    and announce their changes.

    kwsd answers within a second, whatever the sound device or the sound server does.

    Later versions may add members, dictionary keys and values of State. Ignore what you do not
    know.
  -->
  <interface name="org.kwsd.Spotter1">
    <!--
      Detected:
      @keyword: The word. A match rule with arg0='stop' subscribes to one.
      @confidence: From 0 to 1.
      @details: The keys below.

      A keyword was spoken. If two models have the same keyword, each sends its own event.

      - sequence (t): Counts events from 1, since kwsd started.
      - sample (t): The position by which the keyword had been said, in 16 kHz samples since the
        first one that kwsd captured. Audio that was lost or paused is not counted. With the
        apu-listen backend it counts from when the APU started listening.
      - start (t): The keyword was said between this position and sample.
      - monotonic_usec (t): When that sample was captured, on CLOCK_MONOTONIC.
      - model (s): The model that heard it, as named in Models.
      - level (d): The loudest 100 ms in the second before sample, in dBFS. It is missing with
        apu-listen.
      - backend (s): What ran the model: cpu, apu or apu-listen.
    -->
    <signal name="Detected">
      <arg name="keyword" type="s"/>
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
      settings changed. If the models and the backend are the same too, a word in progress is
      still heard. If any setting or model is bad, the error is
      org.kwsd.Spotter1.Error.BadSettings, and the running settings and models all stay.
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
      OpenAudio:
      @sequence: The event to start at, or 0 to start now.
      @lead_ms: How long before the event's sample to start, up to 2000. It is 0 without an event.
      @audio: A stream socket to read: 16 kHz mono signed 16-bit samples, in the host's byte order.
      @sample: The position of the first sample, as in Detected.

      Get the audio that kwsd hears, from the stored past and on live, with no gap between the
      two. A lead that reaches past the opening of the device or a gap is cut short there.

      The stream gives end of file on Pause, on a change of device and when kwsd exits. If the
      reader falls 6 s behind what its socket holds, the device loses audio or kwsd crashes, reading
      fails with ECONNRESET after the last good sample. Close the descriptor to end it.

      - org.kwsd.Spotter1.Error.Expired: The start is more than 6 s ago, or the event came before a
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
      - apu_failures: Times that the APU failed while it was in use.
      - slow_readers: Streams of OpenAudio that were cut off.

      These describe the device since it was last opened:

      - peak: The largest sample, up to 32768.
      - channel: The channel that is heard now, from 1, or 0 if no ALSA device is open.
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

      Whether kwsd can hear. From absent on, it keeps trying the device.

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

    <!-- Verifier: The model that confirms the first one's keywords. Empty if there is none. -->
    <property name="Verifier" type="s" access="read"/>

    <!-- Keywords: The words that can fire, in any model. -->
    <property name="Keywords" type="as" access="read"/>

    <!--
      Thresholds:

      The threshold of each keyword, also of those that are turned off. For a keyword that several
      models have, it is that of the first.
    -->
    <property name="Thresholds" type="a{sd}" access="read"/>

    <!-- AudioReaders: How many streams of OpenAudio are open: whether someone is listening in. -->
    <property name="AudioReaders" type="u" access="read"/>
  </interface>
</node>
