// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "client.h"
#include "common/output.h"

/* Less than this is a click, and not a sound. */
#define FEWEST_AUDIBLE_SAMPLES (KWS_SAMPLE_RATE / 10.0)
/* The share of samples from which clipping or loss is worth a warning. */
#define NOTABLE_SHARE 0.001
/* In dB. A working canceller reaches this within its first seconds. */
#define LEAST_ECHO_REDUCTION 1
#define NOTABLE_RATE_ERROR 0.1

static double count(const json_t *counters, const char *name)
{
	return json_number_value(json_object_get(counters, name));
}

static double peak_dbfs(const json_t *counters)
{
	return 20 * log10(count(counters, "peak") / 32768);
}

static void warn_of_rate(json_t *warnings, const json_t *counters)
{
	double stated = count(counters, "stated_rate"), measured = count(counters, "measured_rate");

	if (measured && fabs(measured - stated) > NOTABLE_RATE_ERROR * stated)
		json_array_append_new(
			warnings,
			json_sprintf(
				"The device states a rate of %.0f Hz but delivers about %.0f Hz, so words come at the wrong speed. Set rate in kwsd.conf to the true one or, if the device refuses that, correct its clock or driver.",
				stated, round(measured / 100) * 100));
}

/* What the last seconds of audio say of a microphone that works, and yet may give no events. */
static void add_warnings(json_t *status, const json_t *counters)
{
	json_t *warnings = json_object_get(status, "warnings");
	double samples = count(counters, "recent_samples"), notable = NOTABLE_SHARE * samples;
	bool judged = samples >= KWS_SAMPLE_RATE, muted = !count(counters, "recent_peak");
	const struct {
		bool applies;
		const char *text;
	} checks[] = {
		{ judged && muted,
		  "Every recent sample was zero. The microphone may be muted: check its switch, and its capture control in alsamixer or the sound server." },
		{ judged && !muted &&
			  count(counters, "recent_audible_samples") < FEWEST_AUDIBLE_SAMPLES,
		  "The recent audio is very faint. If you have just spoken, raise the capture volume in alsamixer or the sound server, and check the microphone's cable and the channel and gain in kwsd.conf." },
		{ count(counters, "recent_clipped_samples") > notable,
		  "The audio clips before it reaches kwsd. Lower the capture volume in alsamixer or the sound server." },
		{ count(counters, "recent_overdriven_samples") > notable,
		  "The audio clips as kwsd amplifies it. Lower gain in kwsd.conf." },
		{ count(counters, "recent_lost_samples") > notable,
		  "Audio was lost to overruns just now: kwsd was held up, or gets too little CPU time." },
		{ json_object_get(counters, "echo_reduction") &&
			  count(counters, "echo_reduction") < LEAST_ECHO_REDUCTION,
		  "Echo cancelling achieved nothing during the latest playback. Unless the microphone cannot hear the speaker, check that reference-channel carries what is played, no later than its echo, and that neither clips." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		if (checks[i].applies)
			json_array_append_new(warnings, json_string(checks[i].text));
	}
	warn_of_rate(warnings, counters);
}

static int add_confirmer(json_t *status, sd_bus *bus, struct kws_error *error)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	const char *state = "", *detail = "";
	int r = client_call(bus, "GetConfirmer", &reply, error, "");

	if (r < 0)
		return r;
	sd_bus_message_read(reply, "ss", &state, &detail);
	json_object_set_new(status, "confirmer", json_string(state));
	json_object_set_new(status, "confirmer_detail", json_string(detail));
	if (strcmp(state, "slow") == 0 || strcmp(state, "failed") == 0)
		json_array_append_new(
			json_object_get(status, "warnings"),
			json_sprintf(
				"The confirmer %s, so the models decide alone and miss more keywords: %s",
				strcmp(state, "slow") == 0 ? "is slow" : "has failed", detail));
	return 0;
}

static int add_sentences(json_t *status, sd_bus *bus, struct kws_error *error)
{
	CLEANUP(sd_bus_message_unref) sd_bus_message *reply = NULL;
	const int r = client_call(bus, "GetSentences", &reply, error, "");

	if (r >= 0)
		json_object_set_new(status, "sentences", message_read_json(reply));
	return r;
}

/* What only root and the group may ask for. */
static json_t *get_whole_status(sd_bus *bus, struct kws_error *error)
{
	CLEANUP(json_decref) json_t *status = client_get_properties_and_phrases(bus, error);
	json_t *counters = NULL;

	if (status && add_confirmer(status, bus, error) >= 0 &&
	    add_sentences(status, bus, error) >= 0)
		counters = client_get_counters(bus, error);
	if (!counters)
		return NULL;
	add_warnings(status, counters);
	json_object_set(status, "audio_readers", json_object_get(counters, "audio_readers"));
	json_object_set_new(status, "counters", counters);
	return TAKE(status);
}

static bool has_apu(void)
{
	glob_t devices;

	if (glob("/dev/apu[0-9]*", 0, NULL, &devices) != 0)
		return false;
	globfree(&devices);
	return true;
}

/* Why the APU is not used matters only if there is one, or if kwsd has looked for one in vain. */
static const char *get_backend_remark(const json_t *status)
{
	const char *reason = json_member_text(status, "backend_reason");

	return has_apu() || strstr(reason, "/dev/apu") ? reason : "";
}

static void print_field(const char *title, const char *text, const char *remark)
{
	if (text[0])
		printf("%-10s %s%s%s%s\n", title, text, remark[0] ? " (" : "", remark,
		       remark[0] ? ")" : "");
}

static void print_keywords(const json_t *status)
{
	const json_t *thresholds = json_object_get(status, "thresholds");
	json_t *keyword;
	size_t i;

	printf("%-10s", "Keywords:");
	json_array_foreach(json_object_get(status, "keywords"), i, keyword)
		printf("%s %s %.2f", i ? "," : "", json_string_value(keyword),
		       count(thresholds, json_string_value(keyword)));
	puts(i ? "" : " none");
}

static void print_list(const char *start, const char *separator, const json_t *texts)
{
	json_t *text;
	size_t i;

	json_array_foreach(texts, i, text)
		printf("%s%s", i ? separator : start, json_string_value(text));
}

static void print_sentences(const json_t *status)
{
	json_t *set;
	size_t i;

	json_array_foreach(json_object_get(status, "sentences"), i, set) {
		print_list("Sentences: ", ", ", json_object_get(set, "intents"));
		print_list("; after ", " or ", json_object_get(set, "after"));
		if (*json_member_text(set, "owner"))
			printf(" (from the client %s)", json_member_text(set, "owner"));
		putchar('\n');
	}
}

static void print_phrases(const json_t *status)
{
	const char *confirmer = json_member_text(status, "confirmer"), *name;
	bool any = false;
	json_t *phrase;

	json_object_foreach(json_object_get(status, "phrases"), name, phrase) {
		if (strcmp(json_member_text(phrase, "origin"), "client") != 0)
			continue;
		printf("%s %s %.2f", any ? "," : "Added:    ", name, count(phrase, "threshold"));
		any = true;
	}
	if (any)
		putchar('\n');
	if (strcmp(confirmer, "idle") != 0)
		print_field("Confirmer:", confirmer, json_member_text(status, "confirmer_detail"));
}

static void print_echo(const json_t *counters)
{
	if (!count(counters, "reference_channel"))
		return;
	printf("%-10s reference on channel %.0f, ", "Echo:", count(counters, "reference_channel"));
	if (json_object_get(counters, "echo_reduction"))
		printf("reduced by %.0f dB\n", count(counters, "echo_reduction"));
	else
		puts("which has played too little to tell; nothing is cancelled while it is silent");
}

static void print_counters(const json_t *counters)
{
	printf("%-10s %.0f\n", "Events:", count(counters, "events"));
	if (!count(counters, "samples"))
		return;

	printf("%-10s %.1f s heard, %.1f s lost, %.0f overruns, %.0f reopens",
	       "Audio:", count(counters, "samples") / KWS_SAMPLE_RATE,
	       count(counters, "lost_samples") / KWS_SAMPLE_RATE, count(counters, "overruns"),
	       count(counters, "reopens"));
	if (count(counters, "peak"))
		printf(", peak %.0f dBFS", peak_dbfs(counters));
	if (count(counters, "channel"))
		printf(", channel %.0f", count(counters, "channel"));
	printf("\n%-10s %.0f skipped as quiet, %.0f on the CPU, ",
	       "Windows:", count(counters, "skipped_windows"), count(counters, "cpu_windows"));
	if (has_apu() || count(counters, "apu_windows"))
		printf("%.0f on the APU, ", count(counters, "apu_windows"));
	printf("%.0f verified\n", count(counters, "verified_windows"));
	if (count(counters, "scored_matches") || count(counters, "unscored_matches"))
		printf("%-10s %.0f scored by the confirmer, %.0f judged without it\n",
		       "Matches:", count(counters, "scored_matches"),
		       count(counters, "unscored_matches"));
}

static void print_status(const json_t *status)
{
	const json_t *counters = json_object_get(status, "counters");
	json_t *warning, *model;
	size_t i;

	print_field("State:", json_member_text(status, "state"), "");
	print_field("Problem:", json_member_text(status, "problem"), "");
	print_field("Advice:", json_member_text(status, "advice"), "");
	json_array_foreach(json_object_get(status, "warnings"), i, warning)
		print_field("Warning:", json_string_value(warning) ?: "", "");
	print_field("Device:", json_member_text(status, "device"),
		    json_member_text(status, "format"));
	print_field("Backend:", json_member_text(status, "backend"), get_backend_remark(status));
	json_array_foreach(json_object_get(status, "models"), i, model) {
		print_field("Model:", json_string_value(model) ?: "", "");
		print_field("Verifier:", i ? "" : json_member_text(status, "verifier"), "");
	}
	print_keywords(status);
	print_sentences(status);
	print_phrases(status);
	if (count(status, "audio_readers"))
		printf("%-10s %.0f reading the audio\n",
		       "Clients:", count(status, "audio_readers"));

	if (!counters) {
		puts("\nCounters, events and the confirmer's state are only for root and the kwsd group.");
		return;
	}
	print_counters(counters);
	print_echo(counters);
	if (!count(counters, "events") && count(counters, "peak") &&
	    !json_member_text(status, "problem")[0])
		puts("\nNo keyword yet. 'kwsctl meter' shows how near each one comes as you speak.");
}

static int run_status(const struct command *command, int argc, char **argv)
{
	static const struct option options[] = { OPTION_BUS, { "json", 0, NULL, 'j' }, { 0 } };
	CLEANUP(sd_bus_flush_close_unref) sd_bus *bus = NULL;
	CLEANUP(json_decref) json_t *status = NULL;
	enum bus_choice choice = BUS_EITHER;
	struct kws_error error;
	bool as_json = false;
	int option;

	while ((option = command_next_option(command, argc, argv, options)) != -1) {
		if (option == 'b')
			choice = parse_bus(command, optarg);
		else
			as_json = true;
	}
	if (optind < argc)
		return command_misused(command, "unexpected argument '%s'", argv[optind]);

	bus = client_find(choice, &error);
	if (bus)
		status = get_whole_status(bus, &error);
	if (bus && !status && error.code == EACCES)
		status = client_get_properties(bus, &error);
	if (!status)
		return report_error(&error);

	if (as_json)
		print_json(TAKE(status));
	else
		print_status(status);
	return EXIT_SUCCESS;
}

const struct command command_status = {
	.name = "status",
	.arguments = "[--bus BUS] [--json]",
	.summary = "Show whether kwsd can hear, and if not, why and what to do",
	.help = "Anyone may run it. The counters, the sentences, the confirmer's state and the\n"
		"phrases that programs have added are only for root and the kwsd group.\n\n" HELP_BUS
		"  --json       print one JSON object\n",
	.run = run_status,
};
