#include "nodes/checks/rehearsal.kernel.h"

KERNEL_FUNCTION uint8_t filled_byte(const rehearsal_parameters *work, uint32_t fill, uint32_t at) {
    return (uint8_t)((at & (work->lane_bytes - 1)) == 0 ? fill : 0);
}

KERNEL_FUNCTION void write_piece(const rehearsal_parameters *work, uint32_t item) {
    uint32_t start = item * REHEARSAL_ITEM_BYTES;
    for (uint32_t at = start; at < start + REHEARSAL_ITEM_BYTES && at < work->bytes; at++) {
        work->target[at] =
            work->job == REHEARSAL_COPY ? work->first[at] : filled_byte(work, work->fill, at);
    }
}

KERNEL_FUNCTION bool is_found(const rehearsal_parameters *work, uint32_t element) {
    bool seeks_changes = work->job == REHEARSAL_FIND_CHANGED;
    uint32_t start = element * work->element_bytes;
    for (uint32_t at = start; at < start + work->element_bytes; at++) {
        uint8_t first = work->first[at];
        uint8_t second = work->second[at];
        if (seeks_changes ? first != second : first != 0 || second != filled_byte(work, 1, at)) {
            return seeks_changes;
        }
    }
    return !seeks_changes;
}

KERNEL_FUNCTION void raise_to(uint32_t *word, uint32_t value) {
    *word = value > *word ? value : *word;
}

KERNEL_FUNCTION void search_part(const rehearsal_parameters *work, uint32_t part) {
    uint32_t total = work->bytes / work->element_bytes;
    uint32_t length = (total + work->parts - 1) / work->parts;
    uint32_t tally[TALLY_WORDS] = {0};
    uint32_t column = part * length % work->columns;
    for (uint32_t at = part * length; at < (part + 1) * length && at < total; at++) {
        bool found = is_found(work, at);
        if (at >= work->elements) {
            tally[TALLY_OVERRUN] += !found;
        } else if (found) {
            tally[TALLY_FOUND]++;
            raise_to(&tally[TALLY_FOUND_START], ~at);
            tally[TALLY_FOUND_END] = at + 1;
            raise_to(&tally[TALLY_FOUND_COLUMN_START], ~column);
            raise_to(&tally[TALLY_FOUND_COLUMN_END], column + 1);
        } else {
            raise_to(&tally[TALLY_OTHER_START], ~at);
            tally[TALLY_OTHER_END] = at + 1;
            raise_to(&tally[TALLY_OTHER_COLUMN_START], ~column);
            raise_to(&tally[TALLY_OTHER_COLUMN_END], column + 1);
        }
        column = column + 1 == work->columns ? 0 : column + 1;
    }
    for (uint32_t word = 0; word < TALLY_WORDS; word++) {
        work->tallies[part * TALLY_WORDS + word] = tally[word];
    }
}

KERNEL_FUNCTION void publish_word(const rehearsal_parameters *work, uint32_t word) {
    uint32_t sum = 0;
    uint32_t largest = 0;
    for (uint32_t part = 0; part < work->parts; part++) {
        uint32_t value = work->tallies[part * TALLY_WORDS + word];
        sum += value;
        raise_to(&largest, value);
    }
    *work->flags[word] = word < TALLY_FOUND_START ? sum : largest;
}

KERNEL_FUNCTION void rehearse_item(const rehearsal_parameters *work, uint64_t item) {
    if (work->job == REHEARSAL_COPY || work->job == REHEARSAL_FILL) {
        write_piece(work, (uint32_t)item);
    } else if (work->job == REHEARSAL_PUBLISH) {
        publish_word(work, (uint32_t)item);
    } else {
        search_part(work, (uint32_t)item);
    }
}

KERNEL(rehearse, rehearsal_parameters, rehearse_item)
