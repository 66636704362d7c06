/* What is written to each pixel of a camera's images. */
#ifndef SENSORS_IMAGES_IMAGES_KERNEL_H
#define SENSORS_IMAGES_IMAGES_KERNEL_H

#include "sensors/images/colors.kernel.h"
#include "sensors/images/flow.kernel.h"
#include "sensors/images/tally.kernel.h"
#include "sensors/looks/surface.kernel.h"

KERNEL_FUNCTION bool images_are_shaded(const camera_images *images) {
    return IMAGE_IS_WANTED(images, IMAGE_COLOR) || IMAGE_IS_WANTED(images, IMAGE_HDR);
}

KERNEL_FUNCTION bool images_need_surface(const camera_images *images) {
    return images_are_shaded(images) || IMAGE_IS_WANTED(images, IMAGE_NORMAL) ||
           IMAGE_IS_WANTED(images, IMAGE_ALBEDO);
}

/* What a depth buffer would hold. */
KERNEL_FUNCTION float projected_depth(const world *view, const camera_view *camera,
                                      const pixel_sample *sample) {
    bool missed = sample->nearest.slot == BVH_NONE;
    float t = sample->nearest.t;
    if (IMAGE_LENS(camera) == LENS_PERSPECTIVE) {
        float left = (camera->far - t) / (camera->far - camera->near);
        return missed ? 0 : left * (t > camera->near ? camera->near / t : 1);
    }
    if (IMAGE_LENS(camera) == LENS_ORTHOGRAPHIC) {
        return missed ? 1 : (t - camera->near) / (camera->far - camera->near);
    }
    return missed ? INFINITY : length(ray_at(sample->through.local, t)) * view->meters_per_unit;
}

KERNEL_FUNCTION void write_labels(const camera_images *images, const world *view,
                                  const pixel_sample *sample) {
    const labels *names = &images->names;
    const stable_id zeros = {{0, 0, 0, 0}};
    bool missed = sample->nearest.slot == BVH_NONE;
    const placement *placed = missed ? NULL : &view->placements[sample->nearest.slot];
    if (IMAGE_IS_WANTED(images, IMAGE_CLASS)) {
        ((uint32_t *)images->at[IMAGE_CLASS])[sample->pixel] =
            missed ? (uint32_t)LABEL_BACKGROUND : label_class(names, placed->solid);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_OBJECT)) {
        ((uint32_t *)images->at[IMAGE_OBJECT])[sample->pixel] =
            missed ? (uint32_t)LABEL_BACKGROUND : label_object(names, placed->solid);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_OBJECT_ID)) {
        ((stable_id *)images->at[IMAGE_OBJECT_ID])[sample->pixel] =
            missed ? zeros : kernel_load(&names->object_ids[label_object(names, placed->solid)]);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_STABLE_ID)) {
        ((stable_id *)images->at[IMAGE_STABLE_ID])[sample->pixel] =
            missed ? zeros : label_stable_id(names, placed->solid);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_TIGHT) && !missed &&
        label_object(names, placed->solid) != LABEL_NONE) {
        object_tally *tally = tally_of(images, IMAGE_TIGHT, sample->env, sample->tile,
                                       label_object(names, placed->solid));
        bounds_take(&tally->tight, (uint32_t)(0.5F * (float)images->width + sample->x),
                    (uint32_t)(0.5F * (float)images->height - sample->y));
    }
}

/* The kinds from IMAGE_NORMAL on. It takes copies, so that its caller's may stay in registers. */
IMAGE_RARELY void write_extras(const camera_images *images, world view, camera_view camera,
                               pixel_sample sample) {
    const float_pixel zeros = pixel_of(splat(0), 0);
    bool missed = sample.nearest.slot == BVH_NONE;
    if (IMAGE_IS_WANTED(images, IMAGE_NORMAL) && missed) {
        ((float_pixel *)images->at[IMAGE_NORMAL])[sample.pixel] = zeros;
    }
    if (IMAGE_IS_WANTED(images, IMAGE_ALBEDO) && missed) {
        ((uint32_t *)images->at[IMAGE_ALBEDO])[sample.pixel] = 0;
    }
    if (IMAGE_IS_WANTED(images, IMAGE_PROJECTED_DEPTH)) {
        ((float *)images->at[IMAGE_PROJECTED_DEPTH])[sample.pixel] =
            projected_depth(&view, &camera, &sample);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_POSITION)) {
        vector3 point = ray_at(sample.through.local, sample.nearest.t);
        ((float_pixel *)images->at[IMAGE_POSITION])[sample.pixel] =
            missed ? zeros : pixel_of(vector(point.x, point.y, -point.z), 1);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_MOTION)) {
        ((float_pixel *)images->at[IMAGE_MOTION])[sample.pixel] =
            motion_of(images, &view, &camera, &sample);
    }
    write_labels(images, &view, &sample);
}

/* The images that need no surface; and the others too, where nothing is hit. */
KERNEL_FUNCTION void write_measurements(const camera_images *images, const world *view,
                                        const camera_view *camera, const pixel_sample *sample) {
    bool missed = sample->nearest.slot == BVH_NONE;
    vector3 point = ray_at(sample->through.local, sample->nearest.t);
    if (IMAGE_IS_WANTED(images, IMAGE_DISTANCE)) {
        ((float *)images->at[IMAGE_DISTANCE])[sample->pixel] =
            missed ? INFINITY : length(point) * view->meters_per_unit;
    }
    if (IMAGE_IS_WANTED(images, IMAGE_DEPTH)) {
        ((float *)images->at[IMAGE_DEPTH])[sample->pixel] =
            missed ? INFINITY : point.z * view->meters_per_unit;
    }
    if (IMAGE_IS_WANTED(images, IMAGE_INSTANCE)) {
        ((uint32_t *)images->at[IMAGE_INSTANCE])[sample->pixel] =
            missed ? 0 : view->placements[sample->nearest.slot].solid.instance + FIRST_INSTANCE_ID;
    }
    if (IMAGE_HAS_EXTRAS(images)) {
        write_extras(images, *view, *camera, *sample);
    }
}

/* The sRGB transfer function alone. */
KERNEL_FUNCTION uint32_t encode_albedo(float albedo) {
    float linear = clamp(albedo, 0, 1);
    return (uint32_t)rintf(linear <= 0.0031308F
                               ? 255 * 12.92F * linear
                               : 255 * (1.055F * kernel_power(linear, 1 / 2.4F) - 0.055F));
}

/* The images, other than colours, that need the surface that was hit. */
KERNEL_FUNCTION void write_surface(const camera_images *images, const pixel_sample *sample,
                                   const surface *seen) {
    if (IMAGE_IS_WANTED(images, IMAGE_NORMAL)) {
        ((float_pixel *)images->at[IMAGE_NORMAL])[sample->pixel] = pixel_of(seen->smooth_normal, 1);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_ALBEDO)) {
        ((uint32_t *)images->at[IMAGE_ALBEDO])[sample->pixel] =
            encode_albedo(seen->color.x) | encode_albedo(seen->color.y) << 8U |
            encode_albedo(seen->color.z) << 16U | 0xff000000U;
    }
}

KERNEL_FUNCTION void write_colors(const camera_images *images, uint64_t pixel, vector3 exposed) {
    if (IMAGE_IS_WANTED(images, IMAGE_COLOR)) {
        ((uint32_t *)images->at[IMAGE_COLOR])[pixel] = encode_color(exposed);
    }
    if (IMAGE_IS_WANTED(images, IMAGE_HDR) && images->has_float_hdr) {
        ((float_pixel *)images->at[IMAGE_HDR])[pixel] = pixel_of(exposed, 1);
    } else if (IMAGE_IS_WANTED(images, IMAGE_HDR)) {
        ((uint64_t *)images->at[IMAGE_HDR])[pixel] =
            encode_half(exposed.x) | encode_half(exposed.y) << 16U | encode_half(exposed.z) << 32U |
            encode_half(1) << 48U;
    }
}

#endif
