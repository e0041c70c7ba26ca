// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What libkws 1.0 promised. If this stops compiling or linking, so do users' programs. */
#include <kws.h>

#define SAME_TYPE(value, ...) __builtin_types_compatible_p(__typeof__(value), __VA_ARGS__)

#define VALUE(name, value) _Static_assert(KWS_##name == (value), #name)
#define AT_LEAST(name, value) _Static_assert(KWS_##name >= (value), #name)
#define FUNCTION(result, name, ...)                                        \
	_Static_assert(SAME_TYPE(kws_##name, result(__VA_ARGS__)), #name); \
	void (*const linked_##name)(void) = (void (*)(void))kws_##name
#define FIELD(type, name)                                                                          \
	_Static_assert(offsetof(struct kws_##type, name) == offsetof(struct first_##type, name) && \
			       SAME_TYPE(((struct kws_##type *)0)->name,                           \
					 __typeof__(((struct first_##type *)0)->name)),            \
		       #name)

VALUE(SAMPLE_RATE, 16000);
VALUE(WINDOW_SAMPLES, 16000);
VALUE(STEP_SAMPLES, 1600);
VALUE(MAX_CLASSES, 256);
_Static_assert(KWS_MIN_RATE <= 1000, "MIN_RATE");
AT_LEAST(MAX_RATE, 768000);
AT_LEAST(MAX_CHANNELS, 64);
AT_LEAST(MAX_GAIN_DB, 60);

VALUE(FORMAT_S16_LE, 0);
VALUE(FORMAT_S16_BE, 1);
VALUE(FORMAT_S24_LE, 2);
VALUE(FORMAT_S24_BE, 3);
VALUE(FORMAT_S24_3LE, 4);
VALUE(FORMAT_S24_3BE, 5);
VALUE(FORMAT_S32_LE, 6);
VALUE(FORMAT_S32_BE, 7);
VALUE(FORMAT_FLOAT_LE, 8);
VALUE(FORMAT_FLOAT_BE, 9);
VALUE(FORMAT_S8, 10);
VALUE(FORMAT_U8, 11);

VALUE(BACKEND_CPU, 0);
VALUE(BACKEND_APU, 1);
VALUE(BACKEND_APU_LISTEN, 2);

VALUE(COUNTER_WINDOWS, 0);
VALUE(COUNTER_SKIPPED, 1);
VALUE(COUNTER_CPU, 2);
VALUE(COUNTER_APU, 3);
VALUE(COUNTER_VERIFIED, 4);
VALUE(COUNTER_EVENTS, 5);

struct first_error {
	int code;
	char message[1020];
};
FIELD(error, code);
FIELD(error, message);
_Static_assert(sizeof(struct kws_error) == sizeof(struct first_error), "callers allocate it");

struct first_event {
	const char *keyword;
	double confidence;
	uint64_t sample;
	double level;
	enum kws_backend backend;
};
FIELD(event, keyword);
FIELD(event, confidence);
FIELD(event, sample);
FIELD(event, level);
FIELD(event, backend);

_Static_assert(SAME_TYPE(kws_audio_fn, void (*)(const int16_t *, size_t, void *)), "audio_fn");
_Static_assert(SAME_TYPE(kws_event_fn, void (*)(const struct kws_event *, void *)), "event_fn");

FUNCTION(struct kws_model *, model_open, const char *, struct kws_error *);
FUNCTION(void, model_free, struct kws_model *);
FUNCTION(const char *, model_get_name, const struct kws_model *);
FUNCTION(const char *, model_get_frontend, const struct kws_model *);
FUNCTION(bool, model_fits_apu, const struct kws_model *);
FUNCTION(unsigned int, model_get_class_count, const struct kws_model *);
FUNCTION(const char *, model_get_label, const struct kws_model *, unsigned int);
FUNCTION(bool, model_is_keyword, const struct kws_model *, unsigned int);
FUNCTION(double, model_get_threshold, const struct kws_model *, unsigned int);
FUNCTION(unsigned int, model_get_debounce, const struct kws_model *);
FUNCTION(unsigned int, model_get_release, const struct kws_model *);
FUNCTION(struct kws_frontend *, frontend_new, const char *, struct kws_error *);
FUNCTION(void, frontend_free, struct kws_frontend *);
FUNCTION(size_t, frontend_get_size, const struct kws_frontend *);
FUNCTION(void, frontend_compute, struct kws_frontend *, const int16_t *, uint64_t, int8_t *);
FUNCTION(struct kws_network *, network_new, const struct kws_model *, struct kws_error *);
FUNCTION(void, network_free, struct kws_network *);
FUNCTION(unsigned int, network_run, struct kws_network *, const int8_t *, int8_t *);
FUNCTION(struct kws_conditioner *, conditioner_new, enum kws_sample_format, unsigned int,
	 unsigned int, kws_audio_fn, void *, struct kws_error *);
FUNCTION(void, conditioner_free, struct kws_conditioner *);
FUNCTION(int, conditioner_set_channel, struct kws_conditioner *, unsigned int, struct kws_error *);
FUNCTION(unsigned int, conditioner_get_channel, const struct kws_conditioner *);
FUNCTION(int, conditioner_set_gain, struct kws_conditioner *, double, struct kws_error *);
FUNCTION(void, conditioner_feed, struct kws_conditioner *, const void *, size_t);
FUNCTION(void, conditioner_flush, struct kws_conditioner *);
FUNCTION(const char *, backend_get_name, enum kws_backend);
FUNCTION(struct kws_detector *, detector_new, const struct kws_model *, const struct kws_model *,
	 kws_event_fn, void *, struct kws_error *);
FUNCTION(void, detector_free, struct kws_detector *);
FUNCTION(void, detector_feed, struct kws_detector *, const int16_t *, size_t);
FUNCTION(void, detector_restart, struct kws_detector *, uint64_t);
FUNCTION(const char *, detector_get_keyword, const struct kws_detector *, unsigned int);
FUNCTION(int, detector_set_threshold, struct kws_detector *, const char *, double,
	 struct kws_error *);
FUNCTION(double, detector_get_threshold, const struct kws_detector *, const char *);
FUNCTION(int, detector_set_debounce, struct kws_detector *, unsigned int, struct kws_error *);
FUNCTION(int, detector_set_release, struct kws_detector *, unsigned int, struct kws_error *);
FUNCTION(void, detector_set_skip, struct kws_detector *, bool);
FUNCTION(uint64_t, detector_get_counter, const struct kws_detector *, enum kws_counter);
FUNCTION(int, detector_attach_apu, struct kws_detector *, const char *, struct kws_error *);
FUNCTION(void, detector_detach_apu, struct kws_detector *);
FUNCTION(int, detector_dispatch, struct kws_detector *, bool, struct kws_error *);

int main(void)
{
	return 0;
}
