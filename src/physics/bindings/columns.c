/* A binding's columns, and the shapes of its arrays. */
#include "physics/bindings/shared.h"

static const element_type float32 = {kDLFloat, 32, 1};

uint32_t largest_group(const grouping *groups, const subject_list *subjects) {
    uint32_t most = 0;
    for (size_t match = 0; match < subjects->count; match++) {
        const uint32_t *starts = &groups->starts[subjects->items[match]];
        most = starts[1] - starts[0] > most ? starts[1] - starts[0] : most;
    }
    return most;
}

static bool is_padded(column_axis axis) {
    return axis == ALONG_COLLIDERS || axis == ALONG_FIXED_TENDONS || axis == ALONG_SPATIAL_TENDONS;
}

/* The columns of each subject, along an axis that is padded. */
static const grouping *column_groups(const binding *bound) {
    const binder *shared = bound->shared;
    if (bound->type->axis == ALONG_COLLIDERS) {
        return bound->type->subject == SUBJECT_BODY ? &shared->body_colliders
                                                    : &shared->tree_colliders;
    }
    return bound->type->axis == ALONG_FIXED_TENDONS ? &shared->tree_fixed_tendons
                                                    : &shared->tree_spatial_tendons;
}

static size_t count_columns(const binding *bound, const binding_request *request) {
    const binding_facts *facts = &bound->facts;
    switch (bound->type->axis) {
    case ALONG_NOTHING:
        return 1;
    case ALONG_LINKS:
        return facts->body_names.count;
    case ALONG_DOFS:
        return facts->dof_names.count;
    case ALONG_UNKNOWNS:
        return facts->dof_names.count + (facts->rows && !facts->is_fixed_base ? AXIS_COUNT : 0);
    case ALONG_FILTERS:
        return request->filter_count;
    default:
        return largest_group(column_groups(bound), &bound->subjects);
    }
}

static uint32_t find_entry(const binding *bound, uint32_t subject, uint32_t column) {
    if (is_padded(bound->type->axis)) {
        const grouping *groups = column_groups(bound);
        uint32_t index = groups->starts[subject] + column;
        return index < groups->starts[subject + 1] ? groups->members[index] : NO_INDEX;
    }
    if (bound->type->subject != SUBJECT_ARTICULATION) {
        return subject;
    }
    const tree_model *tree = &bound->shared->world->host.trees[subject];
    return (bound->type->axis == ALONG_DOFS ? tree->first_dof : tree->first_link) + column;
}

/* A filter is one prim that all sensors share, or one for each. */
static heddle_status fill_filter(binding *bound, const char *pattern, uint32_t *entries) {
    subject_list found = {0};
    size_t sensors = bound->subjects.count;
    TRY_AT("a filter", select_subjects(bound->shared, &bound->memory, SUBJECT_PARTY,
                                       &(binding_request){.pattern = pattern}, &found));
    if (found.count != 1 && found.count != sensors) {
        return FAIL(HEDDLE_ERROR_ARGUMENT,
                    "the filter '%s' matches %zu prims; make it match one, or one for each of the "
                    "%zu sensors, or give each prim a filter of its own",
                    pattern, found.count, sensors);
    }
    for (size_t match = 0; match < sensors; match++) {
        entries[match * bound->parameters.columns] = found.items[found.count == 1 ? 0 : match];
    }
    return HEDDLE_OK;
}

static heddle_status fill_entries(binding *bound, const binding_request *request, uint32_t *entries,
                                  size_t count) {
    uint32_t columns = bound->parameters.columns;
    if (bound->type->axis == ALONG_FILTERS) {
        for (uint32_t column = 0; count && column < columns; column++) {
            TRY(fill_filter(bound, request->filters[column], entries + column));
        }
        for (size_t index = 0; index < count; index++) {
            ARRAY_PUSH(&bound->memory, &bound->facts.filter_paths,
                       subject_path(bound->shared, SUBJECT_PARTY, entries[index]));
        }
        return HEDDLE_OK;
    }
    binding_format format = bound->type->format;
    for (size_t index = 0; index < count; index++) {
        entries[index] = find_entry(bound, bound->subjects.items[index / columns], index % columns);
        if ((format == FORMAT_POSE || format == FORMAT_VELOCITY) &&
            bound->shared->world->host.links[entries[index]].kind == LINK_JOINTED) {
            bound->has_jointed_links = true;
        }
    }
    return HEDDLE_OK;
}

static void add_array(binding *bound, const char *name, layout form) {
    bound->facts.arrays[bound->facts.array_count++] = (binding_array){name, form};
}

static void shape_list(binding *bound, int64_t capacity) {
    layout numbers = {float32, .rank = 2, .shape = {capacity, 1}};
    layout vectors = {float32, .rank = 2, .shape = {capacity, 3}};
    layout pairs = {
        {kDLInt, 32, 1}, .rank = 2, .shape = {bound->facts.rows, bound->parameters.columns}};
    bool has_normals = bound->type->format == FORMAT_CONTACT_DATA;
    add_array(bound, "forces", has_normals ? numbers : vectors);
    add_array(bound, "points", vectors);
    if (has_normals) {
        add_array(bound, "normals", vectors);
        add_array(bound, "separations", numbers);
    }
    add_array(bound, "counts", pairs);
    add_array(bound, "starts", pairs);
}

/* A root that cannot move has no rows in the Jacobian. */
static int64_t count_moving_links(const binding *bound) {
    if (bound->facts.rows == 0) {
        return 0;
    }
    const model_tables *tables = &bound->shared->world->host;
    const tree_model *tree = &tables->trees[bound->subjects.items[0]];
    return tree->link_count - (tables->links[tree->first_link].slot_count == 0);
}

static layout shape_values(const binding *bound) {
    const binding_type *type = bound->type;
    int64_t rows = bound->facts.rows;
    int64_t columns = bound->parameters.columns;
    layout form = {float32, .rank = 1, .shape = {rows}};
    switch (type->format) {
    case FORMAT_JACOBIAN:
        return (layout){float32, .rank = 3,
                        .shape = {rows, AXIS_COUNT * count_moving_links(bound), columns}};
    case FORMAT_MASS_MATRIX:
        return (layout){float32, .rank = 3, .shape = {rows, columns, columns}};
    case FORMAT_CENTROIDAL:
        return (layout){float32, .rank = 3, .shape = {rows, AXIS_COUNT, columns + 1}};
    case FORMAT_FLAG:
    case FORMAT_DRIVE_TYPE:
        form.element = (element_type){kDLUInt, 8, 1};
        break;
    default:
        break;
    }
    if (type->axis != ALONG_NOTHING) {
        form.shape[form.rank++] = columns;
    }
    if (type->width > 1) {
        form.shape[form.rank++] = type->width;
    }
    return form;
}

heddle_status lay_out_columns(binding *bound, const binding_request *request) {
    bound->parameters.columns = (uint32_t)count_columns(bound, request);
    if (format_is_list(bound->type->format)) {
        shape_list(bound, request->capacity);
    } else {
        add_array(bound, "values", shape_values(bound));
    }
    arena scratch = {0};
    size_t count = bound->subjects.count * bound->parameters.columns;
    uint32_t *entries = ARENA_NEW(&scratch, uint32_t, count);
    heddle_status status = fill_entries(bound, request, entries, count);
    if (status == HEDDLE_OK) {
        status = binding_allocate(bound, entries, count * sizeof *entries,
                                  (void **)&bound->parameters.entries);
    }
    arena_free(&scratch);
    return status;
}
