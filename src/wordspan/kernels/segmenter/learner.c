/* One AdaGrad step of a conditional random field over the cuts of a sentence.
 * tokenizers/segmenter/training/crf.py does the same sums in the same order. */
#include <math.h>
#include <stdlib.h>

#include "segmenter/linear.h"

#define NEGLIGIBLE 1e-3f

enum { MIDDLE, END, BEGIN, ALONE };

static double odds_of(float score) { return exp(score > 30 ? 30 : score < -30 ? -30 : score); }

static double chance_of_cut(uint8_t label, double odds) {
    return label == WS_FREE ? 1 : odds / (1 + odds);
}

/* Turns each character's four scores into their gradients, by the forward-backward algorithm.
 * `notes` has room for three numbers a character. */
static void differentiate(float *scores, const uint8_t *labels, size_t length, float margin,
                          double *notes) {
    double *cut_odds = notes, *alone_odds = notes + length, *forward = notes + 2 * length;
    double carried = 1, backward = 1;
    for (size_t i = 0; i < length; i++) {
        const float *own = scores + 4 * i, *last = own - 4;
        float cut = (own[BEGIN] - own[MIDDLE]) + (last[END] - last[MIDDLE]);
        cut_odds[i] = odds_of(cut + (labels[i] == WS_GLUE ? margin : -margin));
        alone_odds[i] = odds_of((own[ALONE] - own[BEGIN]) - (own[END] - own[MIDDLE]));
        forward[i] = chance_of_cut(labels[i], cut_odds[i] * carried);
        carried = (1 - forward[i]) + forward[i] * alone_odds[i];
    }
    for (size_t i = length; i--;) {
        double before = forward[i], after = backward;
        double odds[4] = {(1 - before) * (1 - after), (1 - before) * after, before * (1 - after),
                          before * after * alone_odds[i]};
        double total = odds[0] + odds[1] + odds[2] + odds[3];
        int right = 2 * (labels[i] != WS_GLUE) + (labels[i + 1] != WS_GLUE);
        for (int k = 0; k < 4; k++) scores[4 * i + k] = (float)(odds[k] / total - (k == right));
        backward = chance_of_cut(labels[i], cut_odds[i] * ((1 - after) + after * alone_odds[i]));
    }
}

static void descend(ws_learnt *restrict feature, const float *restrict gradients,
                    const float *restrict rates) {
    for (int k = 0; k < WS_PLACES; k++) {
        feature->squares[k] += gradients[k] * gradients[k];
        feature->weights[k] -= rates[k] * gradients[k] / sqrtf(feature->squares[k]);
    }
}

bool ws_learn(ws_learnt *learnt, const ws_examples *examples, size_t first, size_t length) {
    size_t starts = length + 2 * WS_REACH, columns = examples->columns;
    float *scores = calloc(4 * starts + WS_PLACES, sizeof *scores);
    double *notes = malloc((3 * length + 1) * sizeof *notes);
    int32_t *features = malloc((starts * columns + 1) * sizeof *features);
    if (!scores || !notes || !features) {
        free(scores);
        free(notes);
        free(features);
        return false;
    }
    for (size_t p = 0, q = first - WS_REACH; p < starts; p++, q++)
        for (size_t c = 0, hidden = examples->hidden[q]; c < columns; c++, hidden >>= 1)
            features[p * columns + c] = hidden & 1 ? 0 : examples->features[q * columns + c];
    for (size_t p = 0; p < starts; p++) {
        float sum[WS_PLACES] = {0};
        for (size_t c = 0; c < columns; c++) {
            const ws_learnt *own = learnt + features[p * columns + c];
            for (int k = 0; k < WS_PLACES; k++) sum[k] += own->weights[k];
            if (p + 4 >= starts || c >= 4) continue; /* only the n-grams are too many to be cached */
            for (size_t byte = 0; byte < sizeof *learnt; byte += 64)
                WS_PREFETCH((const char *)(learnt + features[(p + 4) * columns + c]) + byte);
        }
        for (int k = 0; k < WS_PLACES; k++) scores[4 * p + k] += sum[k];
    }
    size_t before = 8 * WS_REACH, after = before + 4 * length;
    differentiate(scores + before, examples->labels + first, length, examples->margin, notes);
    for (size_t k = 0; k < before; k++) scores[k] = 0;
    for (size_t k = after; k < 4 * starts + WS_PLACES; k++) scores[k] = 0;
    for (size_t p = 0; p < starts; p++) {
        int matters = 0;
        for (int k = 0; k < WS_PLACES; k++) matters |= fabsf(scores[4 * p + k]) > NEGLIGIBLE;
        for (size_t c = 0; c < columns && matters; c++)
            if (features[p * columns + c])
                descend(learnt + features[p * columns + c], scores + 4 * p,
                        examples->rates + c * WS_PLACES);
    }
    free(scores);
    free(notes);
    free(features);
    return true;
}
