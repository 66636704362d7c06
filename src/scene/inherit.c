/* What a prim takes from its ancestors: transform, visibility, purpose, colour and bindings. */
#include "scene/binding.h"
#include "scene/primvar.h"

static void omit_unordered_operations(loader *load, const usd_prim *prim) {
    for (size_t index = 0; index < usd_prim_property_count(prim); index++) {
        const usd_property *property = usd_prim_property_at(prim, index);
        if (string_starts_with(usd_property_name(property), "xformOp:") &&
            usd_property_value(property)) {
            omit(load, prim,
                 "an xformOp does nothing by itself; list it in `uniform token[] xformOpOrder`");
        }
    }
}

heddle_status check_transform(const usd_prim *prim, const char *property,
                              const matrix4 *transform) {
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++) {
            if (!is_in_range(transform->at[row][column])) {
                return USD_FAIL(prim, property,
                                "the world transform must be finite and at most 1e15 in size");
            }
        }
        if ((float)(1 + transform->at[row][3]) != (row == 3 ? 2.0F : 1.0F)) {
            return USD_FAIL(prim, property,
                            "the transform is not affine; its last column must be 0, 0, 0, 1");
        }
    }
    return HEDDLE_OK;
}

static heddle_status inherit_transform(loader *load, visit *at) {
    const char *type = usd_prim_type(at->prim);
    if (!has_value(at->prim, "xformOpOrder")) {
        omit_unordered_operations(load, at->prim);
        return HEDDLE_OK;
    }
    if (!*type || string_equal(type, "Scope")) {
        omit(load, at->prim, "a Scope or untyped prim has no transform; make it an Xform");
        return HEDDLE_OK;
    }
    matrix4 parent = at->transform;
    matrix4 local;
    TRY(usd_local_transform(at->prim, &local, &at->resets_transform));
    omit_absent_ops(load, at->prim);
    at->transform = at->resets_transform ? local : matrix4_multiply(&local, &at->transform);
    TRY(check_transform(at->prim, "xformOpOrder", &at->transform));
    return inherit_motion(load, at, &local, &parent);
}

prim_visibility authored_visibility(const usd_prim *prim) {
    const usd_property *property = usd_prim_property(prim, "visibility");
    const usd_value *value = usd_property_value(property);
    if (!value || usd_value_is_numeric(value) || value->is_array ||
        !string_equal(*(const char *const *)value->data, "invisible") ||
        usd_property_is_animated(property) || !usd_type_is_a(usd_prim_type(prim), "Imageable")) {
        return PRIM_SHOWN;
    }
    const usd_value *switchable = usd_property_value(usd_prim_property(prim, SWITCHABLE_ATTRIBUTE));
    return switchable && usd_value_is_numeric(switchable) && !is_neutral(switchable, 0)
               ? PRIM_SWITCHED_OFF
               : PRIM_LEFT_OUT;
}

static heddle_status inherit_visibility(loader *load, visit *at) {
    static const char *const visibilities[] = {"inherited", "invisible", NULL};
    static const char *const purposes[] = {"default", "render", "proxy", "guide", NULL};
    const char *visibility = "inherited";
    const char *purpose = NULL;
    TRY(usd_read_text(at->prim, "visibility", &visibility));
    TRY(usd_read_text(at->prim, "purpose", &purpose));
    bool hides = string_equal(visibility, "invisible");
    bool is_guide = purpose ? !string_equal(purpose, "default") && !string_equal(purpose, "render")
                            : at->is_guide;
    bool is_animated = usd_property_is_animated(usd_prim_property(at->prim, "visibility"));
    if (!hides && !is_animated && is_guide == at->is_guide && is_listed(visibility, visibilities)) {
        return HEDDLE_OK;
    }
    if (!usd_type_is_a(usd_prim_type(at->prim), "Imageable")) {
        if (usd_prim_child_count(at->prim)) {
            omit(load, at->prim,
                 "visibility and purpose do nothing on a prim of this type; make it a Scope or "
                 "Xform");
        }
        return HEDDLE_OK;
    }
    if (!is_listed(visibility, visibilities)) {
        omit(load, at->prim, "an unknown visibility is ignored; use inherited or invisible");
    }
    if (purpose && !is_listed(purpose, purposes)) {
        omit(load, at->prim, "an unknown purpose is not drawn; use default or render");
    }
    at->is_guide = is_guide;
    if (is_animated && !at->is_invisible && !at->instancer) {
        return inherit_animated_visibility(load, at);
    }
    if (is_animated && at->instancer) {
        omit(load, at->prim, PROTOTYPE_REASON);
    }
    if (!at->is_invisible && !at->instancer && authored_visibility(at->prim) == PRIM_SWITCHED_OFF) {
        load->model->has_switched_off = true;
        return HEDDLE_OK;
    }
    at->is_invisible = at->is_invisible || hides;
    return HEDDLE_OK;
}

static void inherit_binding(const usd_prim *prim, const char *name, const usd_prim **source) {
    if (!usd_property_targets(usd_prim_property(prim, name))->count) {
        return;
    }
    const usd_property *above = *source ? usd_prim_property(*source, name) : NULL;
    const char *strength = usd_property_metadata_text(above, "bindMaterialAs");
    if (!strength || !string_equal(strength, "strongerThanDescendants")) {
        *source = prim;
    }
}

heddle_status inherit_state(loader *load, visit *at) {
    TRY(inherit_transform(load, at));
    TRY(inherit_visibility(load, at));
    TRY(inherit_meaning(load, at));
    if (has_value(at->prim, DISPLAY_COLOR)) {
        at->color_source = primvar_is_constant(at->prim, DISPLAY_COLOR) ? at->prim : NULL;
    }
    inherit_binding(at->prim, "material:binding", &at->binding_source);
    inherit_binding(at->prim, "material:binding:physics", &at->physics_binding_source);
    return add_bindings(load, at->prim, &at->bindings);
}
