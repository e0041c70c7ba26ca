// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What a loaded model says of itself. */
#include "model/model.h"

const char *kws_model_get_name(const struct kws_model *model)
{
	return model->name;
}

const char *kws_model_get_frontend(const struct kws_model *model)
{
	return model->card.frontend->name;
}

bool kws_model_fits_apu(const struct kws_model *model)
{
	return model->format == KWS_FILE_APUM;
}

bool kws_model_is_streaming(const struct kws_model *model)
{
	return model->card.decoder != KWS_DECODER_DEBOUNCE;
}

unsigned int kws_model_get_score_count(const struct kws_model *model)
{
	return model->head ? KWS_FINE_SCORE_BYTES * model->card.class_count :
			     (unsigned int)model->graph.output->count;
}

double kws_model_get_ceiling(const struct kws_model *model)
{
	if (kws_model_fits_apu(model))
		return (double)KWS_APU_TOP_CONFIDENCE / KWS_CERTAIN;
	return kws_model_is_streaming(model) ? 1 : kws_confidence(INT8_MAX);
}

unsigned int kws_find_winner(const int8_t *scores, unsigned int count)
{
	unsigned int winner = 0;

	for (unsigned int i = 1; i < count; i++) {
		if (scores[i] > scores[winner])
			winner = i;
	}
	return winner;
}

unsigned int kws_model_get_class_count(const struct kws_model *model)
{
	return model->card.class_count;
}

const char *kws_model_get_label(const struct kws_model *model, unsigned int index)
{
	return index < model->card.class_count ? model->card.classes[index].label : NULL;
}

bool kws_model_is_keyword(const struct kws_model *model, unsigned int index)
{
	return index < model->card.class_count && model->card.classes[index].is_keyword;
}

double kws_model_get_threshold(const struct kws_model *model, unsigned int index)
{
	return index < model->card.class_count ? model->card.classes[index].threshold : 1;
}

unsigned int kws_model_get_debounce(const struct kws_model *model)
{
	return model->card.debounce;
}

unsigned int kws_model_get_release(const struct kws_model *model)
{
	return model->card.release;
}
