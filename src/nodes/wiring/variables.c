/* What a RenderVar's sourceName means in a product. */
#include "nodes/wiring/blueprint.h"

#include <stdlib.h>
#include <string.h>

static const char earlier_mark[] = ":-";

/* A sourceName, split at its last ":-" if only digits follow that. */
typedef struct source_request {
    const usd_prim *variable;
    const scene_product *product;
    const char *name;
    int64_t frames_ago;
} source_request;

static const char *last_mark(const char *name) {
    const char *last = NULL;
    for (const char *next = strstr(name, earlier_mark); next;
         next = strstr(next + 1, earlier_mark)) {
        last = next;
    }
    return last;
}

static void split_name(arena *memory, const char *whole, source_request *request) {
    const char *mark = last_mark(whole);
    const char *digits = mark ? mark + strlen(earlier_mark) : "";
    bool has_suffix = digits[0] && !digits[strspn(digits, "0123456789")];
    request->name = has_suffix ? string_copy_length(memory, whole, (size_t)(mark - whole)) : whole;
    request->frames_ago = has_suffix ? strtoll(digits, NULL, 10) : 0;
}

static bool is_connected(const usd_prim *variable) {
    return connections_of(variable, IMAGE_ATTRIBUTE)->count > 0;
}

/* Whether the prim is a RenderVar that shows the present frame of this name. */
static bool is_named(blueprint *plan, const usd_prim *prim, const char *name, bool connected) {
    const char *whole = "";
    if (!string_equal(usd_prim_type(prim), "RenderVar") || !usd_prim_is_concrete(prim) ||
        is_connected(prim) != connected ||
        usd_read_text(prim, NAME_ATTRIBUTE, &whole) != HEDDLE_OK) {
        return false;
    }
    source_request parts;
    split_name(&plan->memory, whole, &parts);
    return parts.frames_ago == 0 && string_equal(parts.name, name);
}

static const usd_prim *find_listed(blueprint *plan, const source_request *request, bool connected) {
    for (size_t index = 0; index < request->product->variables.count; index++) {
        const char *path = usd_prim_path(request->product->variables.items[index]);
        const usd_prim *variable = usd_stage_prim(plan->stage, path);
        if (variable && is_named(plan, variable, request->name, connected)) {
            return variable;
        }
    }
    return NULL;
}

/* Among the product's children, and then beside the RenderVar that asks. */
static const usd_prim *find_nearby(blueprint *plan, const source_request *request, bool connected) {
    const usd_prim *parents[] = {usd_stage_prim(plan->stage, usd_prim_path(request->product->prim)),
                                 usd_prim_parent(request->variable)};
    for (size_t parent = 0; parent < COUNT_OF(parents); parent++) {
        for (size_t index = 0; index < usd_prim_child_count(parents[parent]); index++) {
            const usd_prim *child = usd_prim_child(parents[parent], index);
            if (is_named(plan, child, request->name, connected)) {
                return child;
            }
        }
    }
    return NULL;
}

static heddle_status describe_output(blueprint *plan, const source_request *request,
                                     output_form *described) {
    const node_engine *engine = &plan->set->desc.engine;
    *described = (output_form){0};
    return engine->describe_output(engine->context, request->product, request->variable,
                                   request->name, &plan->memory, described);
}

static bool is_rendered(blueprint *plan, const source_request *request) {
    output_form described;
    return describe_output(plan, request, &described) != HEDDLE_ERROR_UNSUPPORTED;
}

static bool is_engines(blueprint *plan, const source_request *request) {
    return is_rendered(plan, request) || string_list_contains(&plan->state_keys, request->name);
}

/* Follows the sensor's refusal, which says what it does render. */
static heddle_status refuse_name(blueprint *plan, const source_request *request,
                                 heddle_status status) {
    const string_list *keys = &plan->state_keys;
    const char *camera = string_copy(&plan->memory, error_message());
    if (last_mark(request->name)) {
        return USD_FAIL(request->variable, NAME_ATTRIBUTE,
                        "nothing is named \"%s\"; for an earlier frame, end the name in :- and a "
                        "whole number, as in \"%.*s:-1\"",
                        request->name, (int)(last_mark(request->name) - request->name),
                        request->name);
    }
    if (strchr(request->name, '.')) {
        return USD_FAIL(request->variable, NAME_ATTRIBUTE,
                        "the scene has no tensor \"%s\"; the nearest are: %s", request->name,
                        list_nearest(&plan->memory, request->name, keys->items, keys->count));
    }
    usd_error_set(request->variable, NAME_ATTRIBUTE,
                  "%s; name one of those or a tensor such as rigid.positions, or connect the "
                  "RenderVar's %s to a node's output",
                  camera, IMAGE_ATTRIBUTE);
    return status;
}

static heddle_status find_engine_wire(blueprint *plan, const source_request *request,
                                      wire **found) {
    wire wanted = {
        .product = request->product, .source_name = request->name, .variable = request->variable};
    output_form described;
    heddle_status status = describe_output(plan, request, &described);
    if (status != HEDDLE_ERROR_UNSUPPORTED) {
        *found = status == HEDDLE_OK ? wire_of_sensor(plan, wanted, &described) : NULL;
        return status;
    }
    if (!string_list_contains(&plan->state_keys, request->name)) {
        return refuse_name(plan, request, status);
    }
    wanted.kind = WIRE_STATE;
    *found = share_wire(plan, request->name, wanted);
    return HEDDLE_OK;
}

/* A RenderVar that no product lists publishes nothing, so it hides nothing of the engine's. */
static const usd_prim *find_publisher(blueprint *plan, const source_request *request) {
    const usd_prim *listed = find_listed(plan, request, true);
    return listed || is_engines(plan, request) ? listed : find_nearby(plan, request, true);
}

/* `*publisher` is NULL unless a node computes it. */
static heddle_status find_present(blueprint *plan, const source_request *request, wire **found,
                                  outlet **publisher) {
    const usd_prim *variable = find_publisher(plan, request);
    *found = NULL;
    *publisher = NULL;
    if (!variable || (plan->set->desc.no_nodes && is_engines(plan, request))) {
        return find_engine_wire(plan, request, found);
    }
    if (plan->set->desc.no_nodes) {
        return HEDDLE_OK;
    }
    TRY(find_outlet(plan, request->product, variable, publisher));
    *found = (*publisher)->shown;
    return HEDDLE_OK;
}

/* An earlier frame that names no channels of its own has those of the present one. */
static source_request with_channels(blueprint *plan, const source_request *request) {
    source_request live = *request;
    if (!usd_property_value(usd_prim_property(request->variable, "channels"))) {
        const usd_prim *present = find_listed(plan, request, false);
        present = present ? present : find_nearby(plan, request, false);
        bool has_channels = present && usd_property_value(usd_prim_property(present, "channels"));
        live.variable = has_channels ? present : request->variable;
    }
    return live;
}

static heddle_status find_earlier(blueprint *plan, const source_request *request, wire **found) {
    wire *live;
    outlet *present;
    source_request live_request = with_channels(plan, request);
    TRY(find_present(plan, &live_request, &live, &present));
    if (!live) {
        return HEDDLE_OK;
    }
    /* A RenderVar of the image that nothing else uses still gives it the name to feed. */
    const usd_prim *namesake = live->kind == WIRE_RENDERED && !find_listed(plan, request, false)
                                   ? find_nearby(plan, request, false)
                                   : NULL;
    TRY(namesake ? find_outlet(plan, request->product, namesake, &present) : HEDDLE_OK);
    const char *name =
        string_format(&plan->memory, "%s:-%lld", request->name, (long long)request->frames_ago);
    *found = wire_of_earlier(plan, (wire){.product = request->product,
                                          .source_name = name,
                                          .variable = request->variable,
                                          .live = live,
                                          .frames_ago = request->frames_ago});
    return HEDDLE_OK;
}

static heddle_status resolve_connected(blueprint *plan, outlet *self,
                                       const source_request *request) {
    if (request->frames_ago) {
        return USD_FAIL(self->prim, NAME_ATTRIBUTE,
                        "a node cannot publish an earlier frame; name this RenderVar \"%s\", and "
                        "read \"%s\" through one that has no connection",
                        request->name, self->source_name);
    }
    if (is_engines(plan, request) && self->is_listed) {
        if (plan->set->desc.no_nodes) {
            return find_engine_wire(plan, request, &self->shown);
        }
        diagnostics_log(blueprint_report(plan), HEDDLE_LOG_INFO, "%s replaces %s in %s",
                        usd_prim_path(self->prim), request->name,
                        usd_prim_path(self->product->prim));
    }
    if (plan->set->desc.no_nodes) {
        return HEDDLE_OK;
    }
    edge found;
    TRY(follow(plan, self->product, self->prim, IMAGE_ATTRIBUTE, &found));
    self->shown = found.source;
    self->is_connected = true;
    return HEDDLE_OK;
}

static source_request request_of(blueprint *plan, const outlet *self) {
    source_request request = {.variable = self->prim, .product = self->product};
    split_name(&plan->memory, self->source_name, &request);
    return request;
}

static heddle_status resolve(blueprint *plan, outlet *self) {
    TRY(usd_read_text(self->prim, NAME_ATTRIBUTE, &self->source_name));
    if (!self->source_name[0]) {
        return USD_FAIL(self->prim, NAME_ATTRIBUTE,
                        "a RenderVar needs a name; add uniform string sourceName = \"%s\"",
                        usd_prim_name(self->prim));
    }
    source_request request = request_of(plan, self);
    if (is_connected(self->prim)) {
        return resolve_connected(plan, self, &request);
    }
    if (request.frames_ago) {
        return find_earlier(plan, &request, &self->shown);
    }
    outlet *publisher;
    TRY(find_present(plan, &request, &self->shown, &publisher));
    self->replacer = publisher && is_engines(plan, &request) ? publisher : NULL;
    return HEDDLE_OK;
}

heddle_status find_outlet(blueprint *plan, const scene_product *product, const usd_prim *variable,
                          outlet **found) {
    const char *key = product_key(plan, product, usd_prim_path(variable));
    *found = string_map_get(&plan->outlets_by_key, key);
    if (*found) {
        return HEDDLE_OK;
    }
    outlet *added = *found = ARENA_NEW(&plan->memory, outlet, 1);
    *added = (outlet){.prim = variable,
                      .product = product,
                      .source_name = "",
                      .is_listed = product_lists(plan, product, variable)};
    string_map_put(&plan->memory, &plan->outlets_by_key, key, added);
    ARRAY_PUSH(&plan->memory, &plan->outlets, added);
    return resolve(plan, added);
}

heddle_status find_original(blueprint *plan, outlet *replaced) {
    source_request request = request_of(plan, replaced);
    return find_engine_wire(plan, &request, &replaced->original);
}
