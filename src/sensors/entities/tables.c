#include "sensors/entities/tables.h"

typedef ARRAY(entity_row) row_list;

typedef struct table_builder {
    const entity_source *source;
    entity_model *entities;
    row_list standing, riding;
    uint32_t light_count; /* the last that stand */
    arena scratch;
} table_builder;

heddle_status find_entity_local(const entity_source *source, const scene_entity *entity,
                                stance *local) {
    const scene *model = source->model;
    matrix4 matrix;
    if (entity->body == SCENE_NONE) {
        TRY(source->locate(source->context, entity->prim, usd_prim_parent(entity->prim), &matrix));
        *local = stance_from_matrix(&matrix);
        return HEDDLE_OK;
    }
    TRY(usd_world_transform(entity->prim, model->animation.start_time, &matrix));
    const basis axes = stance_from_matrix(&matrix).axes;
    quaternion turn = model->physics.bodies.items[entity->body].placed.rotation;
    *local = (stance){
        .axes = {rotate_back(turn, axes.x), rotate_back(turn, axes.y), rotate_back(turn, axes.z)}};
    return HEDDLE_OK;
}

static heddle_status describe_entity(table_builder *build, size_t index) {
    const scene *model = build->source->model;
    const scene_entity *entity = &model->entities.items[index];
    const scene_body *bodies = model->physics.bodies.items;
    bool is_steered = entity->body != SCENE_NONE && bodies[entity->body].is_kinematic &&
                      bodies[entity->body].motion;
    build->entities[index] = (entity_model){
        .parent = entity->parent,
        .body = entity->body,
        .first_step = entity->first_step,
        .end_step = entity->end_step,
        .flags = (entity->holds_solid ? ENTITY_HOLDS_SOLID : 0) |
                 (entity->holds_fixture ? ENTITY_HOLDS_FIXTURE : 0) |
                 (entity->is_carried ? ENTITY_IS_CARRIED : 0) |
                 (is_steered ? ENTITY_IS_STEERED : 0),
        .depth = entity->parent == SCENE_NONE ? 0 : build->entities[entity->parent].depth + 1,
        .kind = MOTION_NONE};
    return find_entity_local(build->source, entity, &build->entities[index].local);
}

static heddle_status describe_row(table_builder *build, scene_list list, uint32_t row) {
    const entity_source *source = build->source;
    scene_item item = scene_item_at(source->model, list, row);
    entity_row made = {stance_identity(), item.mount->entity, list, row, ROW_STANDS};
    if (made.entity == SCENE_NONE) {
        return HEDDLE_OK;
    }
    if (item.mount->body != SCENE_NONE || mount_is_animated(item.mount)) {
        made.motion = item.holder == item.prim ? ROW_RIDES : ROW_RIDES_IN_ENTITY;
        ARRAY_PUSH(&build->scratch, &build->riding, made);
        return HEDDLE_OK;
    }
    if (list == SCENE_LIGHTS) {
        build->light_count++;
    } else if (item.holder == item.prim) {
        build->entities[made.entity].kind = list;
        build->entities[made.entity].row = row;
    } else {
        matrix4 holder, back = matrix4_identity();
        TRY(source->locate(source->context, item.holder, NULL, &holder));
        matrix4_invert(&holder, &back); /* if it has no size, neither have its copies */
        const matrix4 offset = matrix4_multiply(item.transform, &back);
        made.offset = stance_from_matrix(&offset);
    }
    ARRAY_PUSH(&build->scratch, &build->standing, made);
    return HEDDLE_OK;
}

static heddle_status build_tables(frame *owner, table_builder *build, entity_tables *tables) {
    const scene *model = build->source->model;
    build->entities = ARENA_NEW(&build->scratch, entity_model, model->entities.count);
    for (size_t index = 0; index < model->entities.count; index++) {
        TRY(describe_entity(build, index));
    }
    const size_t counts[] = {model->instances.count, model->cameras.count, model->lights.count};
    for (scene_list list = SCENE_INSTANCES; list <= SCENE_LIGHTS; list++) {
        for (uint32_t row = 0; row < counts[list]; row++) {
            TRY(describe_row(build, list, row));
        }
    }
    tables->standing_count = (uint32_t)build->standing.count - build->light_count;
    tables->light_count = build->light_count;
    tables->riding_count = (uint32_t)build->riding.count;
    TRY(upload_array(owner, build->entities, model->entities.count, sizeof(entity_model),
                     (const void **)&tables->entities));
    TRY(upload_array(owner, build->standing.items, build->standing.count, sizeof(entity_row),
                     (const void **)&tables->standing));
    return upload_array(owner, build->riding.items, build->riding.count, sizeof(entity_row),
                        (const void **)&tables->riding);
}

heddle_status upload_entities(frame *owner, const entity_source *source, entity_tables *tables) {
    table_builder build = {.source = source};
    heddle_status status = build_tables(owner, &build, tables);
    arena_free(&build.scratch);
    return status;
}
