/* The random numbers of paths: pairs from the first two dimensions of Sobol's sequence.
 *
 * Each choice along a path has its own order of the points, and its own nested scrambling of their
 * digits. So choices are independent, and a pixel's samples cover each of them evenly. */
#ifndef SENSORS_PATH_SEQUENCE_KERNEL_H
#define SENSORS_PATH_SEQUENCE_KERNEL_H

#include "device/kernel.h"

typedef struct sample_pair {
    float first, second; /* from 0 to below 1 */
} sample_pair;

#define BELOW_ONE 0.99999994F

typedef struct sequence {
    uint32_t key;      /* of the next choice */
    uint32_t reversed; /* the bits of the sample's number */
} sequence;

KERNEL_FUNCTION uint32_t stir_word(uint32_t word) {
    word = (word ^ word >> 16U) * 0x85EBCA6BU;
    word = (word ^ word >> 13U) * 0xC2B2AE35U;
    return word ^ word >> 16U;
}

KERNEL_FUNCTION uint32_t stir_into(uint32_t key, uint64_t number) {
    return stir_word(stir_word(key + (uint32_t)number) + (uint32_t)(number >> 32U) + 0x9E3779B9U);
}

/* Flips each bit or not, as the key and the bits below it decide. */
KERNEL_FUNCTION uint32_t scramble_digits(uint32_t digits, uint32_t key) {
    digits ^= digits * 0x9E3779BAU;
    digits = (digits + key) * (key >> 15U | 1U);
    digits ^= digits * 0x85EBCA6AU;
    return digits ^ digits * 0xC2B2AE34U;
}

/* The lowest bit is the first digit after the point. */
KERNEL_FUNCTION float fraction_of_digits(uint32_t digits) {
    return kernel_float_of(kernel_bits_of(1) | kernel_reverse_bits(digits) >> 9U) - 1;
}

KERNEL_FUNCTION sequence sequence_of(uint32_t pixel_key, uint32_t sample) {
    const sequence made = {pixel_key, kernel_reverse_bits(sample)};
    return made;
}

KERNEL_FUNCTION sample_pair next_pair(sequence *numbers) {
    numbers->key += 0x9E3779B9U;
    uint32_t key = stir_word(numbers->key);
    uint32_t first = kernel_reverse_bits(scramble_digits(numbers->reversed, key));
    /* The second dimension's matrix is Pascal's triangle, which doubles five times. */
    uint32_t second = first ^ (first >> 1U & 0x55555555U);
    second ^= second >> 2U & 0x33333333U;
    second ^= second >> 4U & 0x0F0F0F0FU;
    second ^= second >> 8U & 0x00FF00FFU;
    second ^= second >> 16U;
    const sample_pair pair = {fraction_of_digits(scramble_digits(first, stir_word(key + 1))),
                              fraction_of_digits(scramble_digits(second, stir_word(key + 2)))};
    return pair;
}

/* Whether `*number` is below `chance`. It then becomes as uniform as it was, for a further use. */
KERNEL_FUNCTION bool take_chance(float *number, float chance) {
    bool is_taken = *number < chance;
    float stretched = is_taken ? *number * kernel_reciprocal(chance)
                               : (*number - chance) * kernel_reciprocal(1 - chance);
    *number = kernel_min(stretched, BELOW_ONE);
    return is_taken;
}

/* Picks one of a stream of candidates, in proportion to their weights. */
typedef struct lottery {
    float number;
    float total, weight; /* of all so far, and of the winner; 0 while there is none */
    uint32_t winner;
} lottery;

KERNEL_FUNCTION lottery lottery_of(float number) {
    const lottery made = {number, 0, 0, 0};
    return made;
}

KERNEL_FUNCTION void enter_lottery(lottery *draw, uint32_t candidate, float weight) {
    if (!(weight > 1e-30F && weight < 1e36F)) {
        return;
    }
    bool is_first = draw->total == 0;
    draw->total += weight;
    if (is_first || take_chance(&draw->number, weight * kernel_reciprocal(draw->total))) {
        draw->winner = candidate;
        draw->weight = weight;
    }
}

#endif
