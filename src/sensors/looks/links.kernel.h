/* The inputs of a material that come from textures and primvars. */
#ifndef SENSORS_LOOKS_LINKS_KERNEL_H
#define SENSORS_LOOKS_LINKS_KERNEL_H

#include "sensors/looks/charts.kernel.h"

/* The latest texture that a link has read. */
typedef struct link_reading {
    uv_chart on;
    texel found;
    bool has_texels;
} link_reading;

KERNEL_FUNCTION const map_settings *turned_map(const looks *paint, uint32_t env,
                                               const look_link *linked) {
    return TABLE_ROW(map_settings, paint->maps, env, kernel_load(&linked->tail).map);
}

KERNEL_FUNCTION void read_texture(const looks *paint, uint32_t env, const look_link *linked,
                                  link_head head, const hit_spot *at, link_reading *read) {
    const texture_image *chosen = &linked->image;
    if (LOOKS_TURNING & TURNS_MAPS) {
        const map_placing placing = kernel_load(&turned_map(paint, env, linked)->placing);
        head.transform = derive_transform(&placing);
        if (source_is(head.kind, SOURCE_PLANE)) {
            head.transform = transform_for_plane(head.transform, (head.kind & KIND_TURNED) != 0);
        }
        uint32_t file = placing.file < placing.last_file ? placing.file : placing.last_file;
        chosen = &paint->images[kernel_load(&linked->tail).first_image + file];
    }
    const texture_image image = kernel_load(chosen);
    read->on = transform_chart(&head.transform, find_chart(paint, linked, &head, at));
    read->has_texels = image.texels != NULL;
    texture_lookup lookup = {read->on.u,
                             read->on.v,
                             at->width * length(read->on.u_slope),
                             at->width * length(read->on.v_slope),
                             kind_field(head.kind, KIND_WRAP_S, LOOKS_WRAPS_S),
                             kind_field(head.kind, KIND_WRAP_T, LOOKS_WRAPS_T)};
    if (source_is(head.kind, SOURCE_AVERAGE)) {
        lookup.s = lookup.t = 0.5F;
        lookup.s_width = lookup.t_width = 1;
    }
    if (read->has_texels) {
        read->found = texture_sample(&image, lookup);
    }
}

KERNEL_FUNCTION vector3 texture_value(const looks *paint, uint32_t env, const look_link *linked,
                                      uint32_t kind, const link_reading *read) {
    if (!read->has_texels) {
        return kernel_load(&linked->tail).stand_in;
    }
    const map_levels levels = kernel_load(
        LOOKS_TURNING & TURNS_MAPS ? &turned_map(paint, env, linked)->levels : &linked->levels);
    vector3 color = multiply_add(read->found.color, levels.scale, levels.bias);
    uint32_t channel = kind_field(kind, KIND_CHANNEL, LOOKS_CHANNELS);
    if ((LOOKS_CHANNELS >> 3U & 1U) && channel == 3) {
        return splat(kernel_multiply_add(read->found.alpha, levels.alpha_scale, levels.alpha_bias));
    }
    return channel == LINK_RGB ? color : splat(component(color, channel));
}

KERNEL_FUNCTION vector3 link_value(const looks *paint, uint32_t env, const look_link *linked,
                                   const link_head *head, const hit_spot *at, vector3 display_color,
                                   link_reading *read) {
    if (source_is(head->kind, SOURCE_CORNERS)) {
        const corner_values own = kernel_load(&paint->values[head->offset + at->part]);
        return combine(at->weights, own.at[0], own.at[1], own.at[2]);
    }
    if (source_is(head->kind, SOURCE_DISPLAY_COLOR)) {
        return display_color;
    }
    if (LOOKS_SOURCES < 1U << (uint32_t)SOURCE_POINT || source_is(head->kind, SOURCE_VALUE)) {
        return kernel_load(&linked->tail).value;
    }
    if (LOOKS_MOST_LINKS < 2 || !(head->kind & KIND_REPEATS)) {
        read_texture(paint, env, linked, *head, at, read);
    }
    return texture_value(paint, env, linked, head->kind, read);
}

KERNEL_FUNCTION void apply_link(uint32_t kind, vector3 value, material_values *values) {
    vector3 color = maximum(value, splat(0));
    float fraction = kernel_min(color.x, 1);
    if (input_is(kind, LINK_COLOR)) {
        values->color = multiply(values->color, color);
    } else if (input_is(kind, LINK_EMISSION)) {
        values->emission = multiply(values->emission, color);
    } else if (input_is(kind, LINK_SPECULAR_COLOR) && values->uses_specular_color) {
        values->reflectance = minimum(color, splat(1));
    } else if (input_is(kind, LINK_IOR) && !values->uses_specular_color) {
        values->reflectance = splat(reflectance_of(color.x));
    }
    values->occlusion *= input_is(kind, LINK_OCCLUSION) ? fraction : 1;
    values->roughness *= input_is(kind, LINK_ROUGHNESS) ? fraction : 1;
    values->metallic *= input_is(kind, LINK_METALLIC) ? fraction : 1;
    values->clearcoat *= input_is(kind, LINK_CLEARCOAT) ? fraction : 1;
    values->clearcoat_roughness *= input_is(kind, LINK_CLEARCOAT_ROUGHNESS) ? fraction : 1;
}

/* The part's material at the spot. Both normals are the world's, and a map tilts the second. */
KERNEL_FUNCTION material_values material_at(const looks *paint, uint32_t env, const look_part *part,
                                            vector3 display_color, const hit_spot *at,
                                            vector3 flat_normal, vector3 *normal) {
    const part_outline outline = kernel_load(&part->outline);
    material_values values;
    if (LOOKS_TURNING & TURNS_MATERIALS) {
        const material_settings settings = kernel_load(TABLE_ROW(
            material_settings, paint->materials, env, kernel_load(&part->origin).material));
        values = derive_material(&settings);
    } else {
        values = kernel_load(&part->values);
    }
    if (!part_has(&outline, PART_IGNORES_COLOR)) {
        values.color = multiply(values.color, display_color);
    }
    link_reading read = {{0, 0, splat(0), splat(0)}, {splat(0), 0}, false};
    KERNEL_ROLLED
    for (uint32_t index = outline.first_link; LOOKS_MOST_LINKS && index != outline.end_link;
         index++) {
        const look_link *linked = &paint->links[index];
        const link_head head = kernel_load(&linked->head);
        vector3 value = link_value(paint, env, linked, &head, at, display_color, &read);
        if (input_is(head.kind, LINK_NORMAL)) {
            *normal = mapped_normal(&read.on, flat_normal, *normal, value);
        }
        apply_link(head.kind, value, &values);
        if (LOOKS_MOST_LINKS == 1) {
            break;
        }
    }
    return values;
}

#endif
