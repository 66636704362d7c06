/* The elements of the constraint.* keys: distances and cables. */
#include "physics/joint_keys/parameters.kernel.h"

typedef union KERNEL_ALIGNED length_settings {
    uint32_t words[LENGTH_SETTINGS_WORDS];
    struct {
        float length, compliance;
        uint32_t tension_only, enabled;
    };
} length_settings;

typedef struct packed_point {
    vector3 xyz;
    float w;
} packed_point;

typedef union length_element {
    uint32_t words[DISTANCE_WORDS];
    struct {
        uint32_t ends[2]; /* a distance's bodies; a cable's first point, and their count */
        float length, compliance;
        uint32_t switches[2];    /* a distance's `enabled`; a cable's `tensionOnly` and `enabled` */
        packed_point anchors[2]; /* of a distance */
    };
} length_element;

KERNEL_FUNCTION bool is_cable(const joint_key_parameters *given) {
    return KIND_OF(given) == KEY_CABLE;
}

KERNEL_FUNCTION uint32_t length_words(const joint_key_parameters *given) {
    return is_cable(given) ? CABLE_WORDS : DISTANCE_WORDS;
}

KERNEL_FUNCTION void copy_words(uint32_t *destination, const uint32_t *source, uint32_t count) {
    KERNEL_UNROLLED
    for (uint32_t word = 0; word < count; word++) {
        destination[word] = source[word];
    }
}

/* With no stiffness, a damper alone yields without end. */
KERNEL_FUNCTION void show_compliance(float stiffness, bool is_damped, length_settings *shown) {
    if (stiffness > 0 && is_close(stiffness, stiffness_of(shown->compliance))) {
        return;
    }
    shown->compliance = stiffness > 0 ? 1 / stiffness : is_damped ? INFINITY : 0;
}

/* ---- Distances ---- */

KERNEL_FUNCTION void show_distance(const key_slot *slot, length_settings *shown) {
    const joint_row *joint = joint_of(slot);
    tie_settings engine = slot->own.settings[joint->tie];
    shown->length = engine.limits.high < INFINITY ? engine.limits.high : engine.limits.low;
    show_compliance(engine.stiffness, engine.damping > 0, shown);
    shown->enabled = shown_switch(shown->enabled, !slot->own.is_loop_off[joint->loop]);
}

/* A rope stays a rope, and a strut a strut. */
KERNEL_FUNCTION void apply_distance(const key_slot *slot, const length_settings *shown,
                                    const length_settings *wanted) {
    const joint_row *joint = joint_of(slot);
    const tie_model *authored = &slot->given->tables.ties[joint->tie];
    tie_settings *engine = &slot->own.settings[joint->tie];
    if (wanted->length != shown->length) {
        float low = authored->limits[0];
        float high = authored->limits[1];
        bool is_rope = low < high && high < INFINITY;
        engine->limits.low = is_rope ? kernel_min(low, wanted->length) : wanted->length;
        engine->limits.high = low > 0 && high == INFINITY ? high : wanted->length;
    }
    if (wanted->compliance != shown->compliance) {
        engine->stiffness = stiffness_of(wanted->compliance);
        engine->damping = wanted->compliance > 0 ? authored->damping : 0;
    }
    slot->own.is_loop_off[joint->loop] = !wanted->enabled;
}

/* ---- Cables ---- */

KERNEL_FUNCTION const cable_row *cable_of(const key_slot *slot) {
    return (const cable_row *)slot->given->rows + slot->row;
}

KERNEL_FUNCTION spring_properties *tendon_of(const key_slot *slot) {
    return &slot->own.spatial_tendons[slot->given->tables.ties[cable_of(slot)->tie].tendon];
}

KERNEL_FUNCTION float *cable_stiffness(const key_slot *slot) {
    return cable_of(slot)->tie == cable_of(slot)->spring ? &tendon_of(slot)->stiffness
                                                         : &tendon_of(slot)->limit_stiffness;
}

KERNEL_FUNCTION void show_cable(const key_slot *slot, length_settings *shown) {
    const cable_row *cable = cable_of(slot);
    tie_settings engine = slot->own.settings[cable->tie];
    float offset = tendon_of(slot)->offset;
    float stiffness = *cable_stiffness(slot);
    bool is_damped = cable->tie == cable->spring && !engine.is_hard && tendon_of(slot)->damping > 0;
    if (shown->length + offset != engine.limits.high) {
        shown->length = engine.limits.high - offset;
    }
    show_compliance(stiffness, is_damped, shown);
    shown->tension_only = shown_switch(shown->tension_only, engine.limits.low < engine.limits.high);
    shown->enabled = shown_switch(shown->enabled,
                                  !engine.is_off && (stiffness > 0 || engine.is_hard || is_damped));
}

/* The paths of a tendon share its stiffness. */
KERNEL_FUNCTION void set_compliance(const key_slot *slot, float compliance) {
    const cable_row *first = cable_of(slot);
    while (!first->paths) {
        first--;
    }
    settle(cable_stiffness(slot), stiffness_of(compliance));
    for (const cable_row *cable = first; cable < first + first->paths; cable++) {
        slot->own.settings[cable->tie].is_hard =
            compliance == 0 || slot->given->tables.ties[cable->tie].role == ROLE_HARD_LIMIT;
    }
}

KERNEL_FUNCTION void apply_cable(const key_slot *slot, const length_settings *shown,
                                 const length_settings *wanted) {
    const cable_row *cable = cable_of(slot);
    const float *authored = slot->given->tables.ties[cable->tie].limits;
    tie_settings *engine = &slot->own.settings[cable->tie];
    if (wanted->length != shown->length) {
        engine->limits.high = wanted->length + tendon_of(slot)->offset;
    }
    if (wanted->length != shown->length || wanted->tension_only != shown->tension_only) {
        bool keeps_least = authored[0] < kernel_min(authored[1], engine->limits.high);
        engine->limits.low = !wanted->tension_only ? engine->limits.high
                             : keeps_least         ? authored[0]
                                                   : -INFINITY;
    }
    bool is_retuned = wanted->compliance != shown->compliance;
    if (is_retuned || (wanted->enabled && !shown->enabled && wanted->compliance == 0)) {
        set_compliance(slot, wanted->compliance);
    }
    if (is_retuned || wanted->enabled != shown->enabled) {
        slot->own.settings[cable->spring].is_off = !wanted->enabled;
        slot->own.settings[cable->spring + 1].is_off = !wanted->enabled;
    }
}

/* ---- Both ---- */

KERNEL_FUNCTION length_settings present_length(const key_slot *slot) {
    length_settings shown = ((const length_settings *)slot->given->kept)[slot->index];
    if (is_cable(slot->given)) {
        show_cable(slot, &shown);
    } else {
        show_distance(slot, &shown);
    }
    return shown;
}

KERNEL_FUNCTION void pack_length(const joint_key_parameters *given, uint64_t item) {
    key_slot slot = slot_at(given, item);
    length_settings shown = present_length(&slot);
    length_element element = {{0}};
    element.length = shown.length;
    element.compliance = shown.compliance;
    element.switches[0] = shown.tension_only;
    element.switches[is_cable(given)] = shown.enabled;
    if (is_cable(given)) {
        element.ends[0] = slot.env * given->point_count + cable_of(&slot)->first_point;
        element.ends[1] = given->tables.ties[cable_of(&slot)->tie].count;
    }
    KERNEL_UNROLLED
    for (uint32_t side = 0; !is_cable(given) && side < 2; side++) {
        const joint_row *joint = joint_of(&slot);
        element.ends[side] = global_body(&slot, joint->bodies[side]);
        element.anchors[side].xyz =
            anchor_of(&slot, joint->bodies[side], joint->frames[side].position);
    }
    uint32_t words = length_words(given);
    copy_words((uint32_t *)given->key + item * words, element.words, words);
    copy_words((uint32_t *)given->shadow + item * words, element.words, words);
}

KERNEL(pack_lengths, joint_key_parameters, pack_length)

KERNEL_FUNCTION length_settings unpack_length(const length_element *element, bool of_cable) {
    length_settings found;
    found.length = element->length;
    found.compliance = element->compliance;
    found.tension_only = of_cable ? element->switches[0] : 0;
    found.enabled = element->switches[of_cable];
    return found;
}

KERNEL_FUNCTION void apply_length(const joint_key_parameters *given, uint64_t item) {
    uint32_t words = length_words(given);
    length_element written = {{0}};
    length_element before = {{0}};
    copy_words(written.words, (const uint32_t *)given->key + item * words, words);
    copy_words(before.words, (const uint32_t *)given->shadow + item * words, words);
    if (!words_differ(before.words, written.words, 0, words)) {
        return;
    }
    copy_words((uint32_t *)given->shadow + item * words, written.words, words);
    key_slot slot = slot_at(given, item);
    if (words_differ(before.words, written.words, 0, 2) ||
        (!is_cable(given) && words_differ(before.words, written.words, words - 8, words))) {
        refuse(&slot, REFUSED_GEOMETRY);
    }
    length_settings shown = present_length(&slot);
    length_settings wanted = shown;
    length_settings earlier = unpack_length(&before, is_cable(given));
    length_settings later = unpack_length(&written, is_cable(given));
    take_changes(wanted.words, earlier.words, later.words, LENGTH_SETTINGS_WORDS);
    if (wanted.length != shown.length && !(wanted.length >= 0 && wanted.length < INFINITY)) {
        refuse(&slot, REFUSED_LENGTH);
        wanted.length = shown.length;
    }
    if (!(wanted.compliance >= 0)) {
        refuse(&slot, REFUSED_GAIN);
        wanted.compliance = shown.compliance;
    }
    if (is_cable(given)) {
        apply_cable(&slot, &shown, &wanted);
    } else {
        apply_distance(&slot, &shown, &wanted);
    }
    ((length_settings *)given->kept)[item] = wanted;
}

/* One item takes all the paths of a tendon, in order. */
KERNEL_FUNCTION void apply_group(const joint_key_parameters *given, uint64_t item) {
    uint32_t count =
        is_cable(given) ? ((const cable_row *)given->rows)[item % given->row_count].paths : 1;
    KERNEL_ROLLED
    for (uint32_t path = 0; path < count; path++) {
        apply_length(given, item + path);
    }
}

KERNEL(apply_lengths, joint_key_parameters, apply_group)

typedef struct route_point {
    uint32_t body, reserved[3];
    padded_vector offset;
} route_point;

KERNEL_FUNCTION void pack_route_point(const joint_key_parameters *given, uint64_t item) {
    key_slot slot = slot_at(given, item);
    const attachment_model *at = (const attachment_model *)given->rows + slot.row;
    route_point point = {
        global_body(&slot, at->link), {0, 0, 0}, {anchor_of(&slot, at->link, at->position), 0}};
    ((route_point *)given->key)[item] = point;
}

KERNEL(pack_route_points, joint_key_parameters, pack_route_point)
