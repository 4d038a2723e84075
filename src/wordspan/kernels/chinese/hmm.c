/* The likeliest word boundaries in a run of Han characters, in linear time. */
#include <string.h>

#include "chinese/chinese.h"

/* The two states that may come before each. On a tie jieba takes the second. */
static const uint8_t BEFORE[4][2] = {
    [WS_BEGIN] = {WS_END, WS_SINGLE},
    [WS_END] = {WS_BEGIN, WS_MIDDLE},
    [WS_MIDDLE] = {WS_BEGIN, WS_MIDDLE},
    [WS_SINGLE] = {WS_END, WS_SINGLE},
};

void ws_viterbi(const ws_hmm *hmm, const uint16_t *han, int32_t length, uint8_t *states) {
    double scores[4], next[4];
    for (int state = 0; state < 4; state++)
        scores[state] = hmm->start[state] + hmm->emission[han[0] - WS_HAN_FIRST][state];
    for (int32_t at = 1; at < length; at++) {
        const double *emission = hmm->emission[han[at] - WS_HAN_FIRST];
        unsigned choices = 0;
        WS_UNROLL(4)
        for (int state = 0; state < 4; state++) {
            int one = BEFORE[state][0], other = BEFORE[state][1];
            double first = scores[one] + hmm->transition[one][state] + emission[state];
            double second = scores[other] + hmm->transition[other][state] + emission[state];
            choices |= (unsigned)(second >= first) << state;
            next[state] = first > second ? first : second;
        }
        memcpy(scores, next, sizeof scores);
        states[at] = (uint8_t)choices;
    }
    uint8_t state = scores[WS_SINGLE] >= scores[WS_END] ? WS_SINGLE : WS_END;
    for (int32_t at = length - 1; at > 0; at--) {
        uint8_t before = BEFORE[state][states[at] >> state & 1];
        states[at] = state;
        state = before;
    }
    states[0] = state;
}
