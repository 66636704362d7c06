/* Sieves: which instances a ray can meet, for rays that share an eye or a direction.
 *
 * A sieve cuts the view of a camera or a light into columns and into rows, and has a bit in each
 * for every instance that reaches into it. So two loads replace the walk through the top level. One
 * sieve covers SIEVE_SLOTS slots, and a small scene has a few for each camera and light. */
#ifndef SENSORS_WORLD_SIEVE_KERNEL_H
#define SENSORS_WORLD_SIEVE_KERNEL_H

#include "geometry/vector.kernel.h"

enum { SIEVE_SLOTS = 32, SIEVE_MAX_WORDS = 4, SIEVE_STRIPS = 16, SIEVE_MAX_LIGHTS = 4 };

/* A number that grows evenly across space. */
typedef struct KERNEL_ALIGNED gauge {
    vector3 rate;
    float start;
} gauge;

typedef struct KERNEL_ALIGNED sieve {
    /* Of a light: a point lies in strip across / depth, and the outermost strips have no end. */
    gauge across[2], depth;
    uint32_t strips[2][SIEVE_STRIPS]; /* columns, then rows */
} sieve;

typedef struct sieve_table {
    sieve *first;        /* [env, views, words]; a view is the camera, and then each light */
    uint32_t views;      /* that there is room for */
    uint32_t words;      /* 0 if the scene has too many instances */
    uint32_t has_camera; /* not with a fisheye lens */
    uint16_t lights;     /* a bit for each that has a sieve */
    uint16_t lamps;      /* and for each of those that is not distant */
} sieve_table;

#ifdef SIEVE_WORDS
#define SIEVE_WORD_LIMIT SIEVE_WORDS
#else
#define SIEVE_WORD_LIMIT SIEVE_MAX_WORDS
#define SIEVE_VIEWS (table->views)
#define SIEVE_WORDS (table->words)
#define SIEVE_HAS_CAMERA (table->has_camera)
#define SIEVE_LIGHTS (table->lights)
#define SIEVE_LAMPS (table->lamps)
#define SIEVE_HAS_ALL_LIGHTS false
#endif

/* No word is ever indexed by a variable, so they stay in a GPU's registers. */
typedef struct slot_set {
    uint32_t words[SIEVE_MAX_WORDS];
} slot_set;

#define FOR_EACH_WORD(word)                                                                        \
    KERNEL_UNROLLED for (uint32_t word = 0; (word) != SIEVE_WORD_LIMIT; (word)++)

KERNEL_FUNCTION slot_set slots_none(void) {
    const slot_set none = {{0}};
    return none;
}

KERNEL_FUNCTION bool slots_are_empty(const slot_set *slots) {
    uint32_t all = 0;
    FOR_EACH_WORD(word) {
        all |= slots->words[word];
    }
    return !all;
}

/* Adds or removes a slot. One past the last, such as BVH_NONE, changes nothing. */
KERNEL_FUNCTION void slots_put(slot_set *slots, uint32_t slot, bool is_in) {
    FOR_EACH_WORD(word) {
        uint32_t bit = slot / SIEVE_SLOTS == word ? 1U << slot % SIEVE_SLOTS : 0;
        slots->words[word] = is_in ? slots->words[word] | bit : slots->words[word] & ~bit;
    }
}

/* Removes the first of a set that is not empty. */
KERNEL_FUNCTION uint32_t slots_take(slot_set *slots) {
    uint32_t bits = 0;
    uint32_t first = 0;
    FOR_EACH_WORD(word) {
        if (!bits) {
            bits = slots->words[word];
            first = word * SIEVE_SLOTS;
            slots->words[word] = bits & (bits - 1);
        }
    }
    return first + kernel_lowest_bit(bits);
}

KERNEL_FUNCTION sieve_table sieves_of_environment(sieve_table all, uint32_t env) {
    const sieve_table *table = &all;
    if (SIEVE_WORDS) {
        all.first += (uint64_t)env * ((uint64_t)SIEVE_VIEWS * SIEVE_WORDS);
    }
    return all;
}

KERNEL_FUNCTION slot_set slots_in_strips(const sieve_table *table, uint32_t column, uint32_t row) {
    slot_set slots = slots_none();
    FOR_EACH_WORD(word) {
        if (word + 1 <= SIEVE_WORDS) {
            slots.words[word] =
                table->first[word].strips[0][column] & table->first[word].strips[1][row];
        }
    }
    return slots;
}

KERNEL_FUNCTION bool camera_is_sieved(const sieve_table *table) {
    return SIEVE_HAS_CAMERA;
}

/* For a light that may cast shadows. */
KERNEL_FUNCTION bool light_is_sieved(const sieve_table *table, uint32_t light) {
    return SIEVE_HAS_ALL_LIGHTS ||
           (light < SIEVE_MAX_LIGHTS && ((uint32_t)SIEVE_LIGHTS >> light & 1U));
}

KERNEL_FUNCTION float gauge_at(gauge measure, vector3 point) {
    return dot(measure.rate, point) + measure.start;
}

KERNEL_FUNCTION uint32_t strip_at(float place) {
    return (uint32_t)kernel_min(kernel_max(place, 0), SIEVE_STRIPS - 1);
}

KERNEL_FUNCTION slot_set slots_towards_light(const sieve_table *table, uint32_t light,
                                             vector3 point, uint32_t instance_count) {
    bool is_lamp = (uint32_t)SIEVE_LAMPS >> light & 1U;
    slot_set slots = slots_none();
    FOR_EACH_WORD(word) {
        if (word + 1 > SIEVE_WORDS) {
            break;
        }
        const sieve *own = &table->first[(light + 1) * SIEVE_WORDS + word];
        float depth = is_lamp ? gauge_at(kernel_load(&own->depth), point) : 1;
        float shrink = is_lamp ? kernel_reciprocal(depth) : 1;
        uint32_t column = strip_at(gauge_at(kernel_load(&own->across[0]), point) * shrink);
        uint32_t row = strip_at(gauge_at(kernel_load(&own->across[1]), point) * shrink);
        /* Behind a lamp the strips say nothing. Only scenes of one word have sieves for lamps. */
        slots.words[word] = depth > TINY_DIVISOR
                                ? own->strips[0][column] & own->strips[1][row]
                                : 0xffffffffU >> (SIEVE_SLOTS - instance_count) % SIEVE_SLOTS;
    }
    return slots;
}

#endif
