/* How a surface reflects: Lambert, under GGX with Schlick's Fresnel term, under a clear coat.
 *
 * Each layer passes on what it does not reflect towards the eye, and gives back the light that its
 * facets scatter more than once. So a white surface in a white furnace stays white. */
#ifndef SENSORS_LIGHTS_REFLECTANCE_KERNEL_H
#define SENSORS_LIGHTS_REFLECTANCE_KERNEL_H

#include "sensors/lights/lights.kernel.h"
#include "sensors/looks/surface.kernel.h"

/* A narrower lobe would be lost in the rounding of a unit vector. */
#define LEAST_ROUGHNESS 0.06F
#define LEAST_COSINE 1e-3F
#define COAT_REFLECTANCE 0.04F

/* One layer of facets, as seen from one direction. */
typedef struct lobe {
    float roughness;
    float alpha_squared;
    vector3 albedo; /* what it reflects of uniform light */
    vector3 head_on;
    float grazing; /* like `head_on`, a reflectance */
    /* Scales the single bounce of GGX by share / single, for the further ones and the coat. */
    float share, single;
} lobe;

/* A surface, as seen from one direction. The three albedos add up to at most 1. */
typedef struct reflector {
    vector3 normal, eye; /* unit vectors that leave the surface */
    float facing;        /* their dot product, kept above 0 */
    vector3 diffuse;     /* the albedo of the Lambert layer, less what the others take */
    lobe base, coat;     /* each has an albedo of 0 where it is absent */
    bool has_base, has_coat;
} reflector;

/* The albedo of one bounce off perfect mirrors. A fit, good to 3% where `facing` is above 0.4. */
KERNEL_FUNCTION float single_bounce_albedo(float roughness, float facing) {
    float alpha = roughness * roughness;
    float rough =
        kernel_multiply_add(facing, kernel_multiply_add(alpha, -0.666496F, 2.408049F), -0.700690F);
    float smooth = kernel_multiply_add(
        facing * facing, kernel_multiply_add(facing, 0.821791F, -1.913253F), 0.751367F);
    return kernel_multiply_add(-alpha, kernel_multiply_add(roughness, rough, smooth), 1);
}

/* The mean of Schlick's (1 - cosine)^5 over a lobe. A fit, good to 0.015 there. */
KERNEL_FUNCTION float mean_fresnel(float roughness, float facing) {
    float gloss = 1 - roughness, slant = 1 - facing;
    float inner = kernel_multiply_add(slant, 3.622573F, gloss * -1.514365F);
    float middle = kernel_multiply_add(gloss, inner, slant * slant * -1.176563F);
    return kernel_saturate(slant * slant * slant * kernel_multiply_add(gloss, middle, 0.092487F));
}

/* `weight` is the share of the light that reaches the layer, and `bounce` the reflectance of the
 * facets that scatter it again. */
KERNEL_FUNCTION lobe lobe_of(vector3 head_on, float grazing, float roughness, float facing,
                             float weight, float bounce) {
    lobe made;
    made.roughness = clamp(roughness, LEAST_ROUGHNESS, 1);
    float alpha = made.roughness * made.roughness;
    made.alpha_squared = kernel_multiply(alpha, alpha);
    made.head_on = head_on;
    made.grazing = grazing;
    made.single = single_bounce_albedo(made.roughness, facing);
    made.share = weight * kernel_multiply_add(1 - made.single, bounce, made.single);
    made.albedo =
        scale(blend(head_on, splat(grazing), mean_fresnel(made.roughness, facing)), made.share);
    return made;
}

/* A surface that is partly metal has facets of both kinds, and the metal ones reflect the most. */
KERNEL_FUNCTION float bounce_reflectance(const surface *seen) {
    float mixed = largest(seen->specular);
    float color = largest(seen->color), metal = color - largest(seen->diffuse);
    if (LOOKS_HAVE_METAL && metal > 0) {
        return kernel_max(mixed, metal * color * kernel_reciprocal(mixed));
    }
    return mixed;
}

/* `has_base` may be true of a matte surface too, whose lobe then reflects nothing. */
KERNEL_FUNCTION reflector layered_reflector(const surface *seen, vector3 eye, bool has_base) {
    const lobe absent = {1, 1, {0, 0, 0}, {0, 0, 0}, 0, 0, 1};
    reflector made;
    made.normal = seen->normal;
    made.eye = eye;
    made.facing = kernel_max(dot(seen->normal, eye), LEAST_COSINE);
    made.diffuse = seen->diffuse;
    made.base = made.coat = absent;
    made.has_base = LOOKS_HAVE_SPECULAR && has_base;
    made.has_coat = LOOKS_HAVE_CLEARCOAT && seen->clearcoat > 0;
    float passed = 1;
    if (made.has_coat) {
        made.coat = lobe_of(splat(COAT_REFLECTANCE), 1, seen->clearcoat_roughness, made.facing,
                            seen->clearcoat, COAT_REFLECTANCE);
        passed -= made.coat.albedo.x;
    }
    if (made.has_base) {
        made.base = lobe_of(seen->specular, seen->grazing, seen->roughness, made.facing, passed,
                            bounce_reflectance(seen));
        made.diffuse = multiply(seen->color, subtract(splat(passed), made.base.albedo));
        if (LOOKS_HAVE_METAL) { /* what metal has taken from `diffuse` must not be taken again */
            vector3 most = made.has_coat ? scale(seen->diffuse, passed) : seen->diffuse;
            made.diffuse = maximum(minimum(made.diffuse, most), splat(0));
        }
    } else if (made.has_coat) {
        made.diffuse = scale(made.diffuse, passed);
    }
    return made;
}

/* `eye` is the unit vector towards whoever sees it. */
KERNEL_FUNCTION reflector reflector_of(const surface *seen, vector3 eye) {
    return layered_reflector(seen, eye, seen->grazing > 0);
}

/* What Smith's masking of GGX needs of a direction: the share of facets that it sees is
 * 2 cosine / (cosine + this). */
KERNEL_FUNCTION float masking_root(float alpha_squared, float cosine) {
    return kernel_sqrt(kernel_multiply_add(cosine * cosine, 1 - alpha_squared, alpha_squared));
}

/* Pi times the lobe's BRDF, where pi times the density of facets is peak * size^2 / falloff^2.
 * `size` is the square of the length of towards + eye: not normalising that saves a root. */
KERNEL_FUNCTION vector3 facet_reflection(const reflector *mirror, const lobe *layer, float cosine,
                                         float size, float peak, float falloff) {
    float masking =
        kernel_multiply_add(cosine, masking_root(layer->alpha_squared, mirror->facing),
                            mirror->facing * masking_root(layer->alpha_squared, cosine));
    float divisor = kernel_multiply_add(falloff * falloff, masking * layer->single, 1e-30F);
    float strength = 0.5F * layer->share * peak * size * size * kernel_reciprocal(divisor);
    float slant = kernel_multiply_add(kernel_sqrt(size), -0.5F, 1);
    float square = slant * slant;
    return scale(blend(layer->head_on, splat(layer->grazing), square * square * slant), strength);
}

/* Pi times the lobe's BRDF. `cosine` is that of `towards`, and above 0. */
KERNEL_FUNCTION vector3 lobe_reflection(const reflector *mirror, const lobe *layer, vector3 towards,
                                        float cosine, float widening) {
    vector3 halfway = add(towards, mirror->eye);
    float size = dot(halfway, halfway);
    float height = dot(mirror->normal, halfway);
    float spread = layer->alpha_squared + widening;
    return facet_reflection(mirror, layer, cosine, size, spread,
                            kernel_multiply_add(height * height, spread - 1, size));
}

/* The same for a round light that spans twice the angle of `sine`. The lobe's peak is stretched
 * into a flat top, and lowered so that its total stays. A mirror so shows a light with an edge. */
KERNEL_FUNCTION vector3 wide_lobe_reflection(const reflector *mirror, const lobe *layer,
                                             vector3 towards, float cosine, float sine) {
    vector3 halfway = add(towards, mirror->eye);
    float size = dot(halfway, halfway);
    float height = dot(mirror->normal, halfway);
    float alpha = layer->roughness * layer->roughness;
    float top = sine * kernel_multiply_add(alpha, -0.5F, 0.5F); /* facets turn half as far */
    float aside = kernel_sqrt(kernel_max(kernel_multiply_add(-height, height, size), 0));
    aside = kernel_max(kernel_multiply_add(-top, kernel_sqrt(size), aside), 0);
    float square = layer->alpha_squared;
    float area = kernel_multiply_add(top, kernel_multiply_add(alpha, LIGHT_PI / 2, top), square);
    return facet_reflection(mirror, layer, cosine, size, square * square * kernel_reciprocal(area),
                            kernel_multiply_add(aside * aside, 1 - square, square * size));
}

/* Pi times the BRDF of the two specular layers, for a unit vector with a `cosine` above 0.
 * `widening` is added to the square of GGX's alpha, and stands for the size of a light. */
KERNEL_FUNCTION vector3 specular_reflection(const reflector *mirror, vector3 towards, float cosine,
                                            float widening) {
    vector3 total = splat(0);
    if (mirror->has_base) {
        total = lobe_reflection(mirror, &mirror->base, towards, cosine, widening);
    }
    if (mirror->has_coat) {
        total = add(total, lobe_reflection(mirror, &mirror->coat, towards, cosine, widening));
    }
    return total;
}

/* The whole BRDF times the cosine, for light from the unit vector `towards`. */
KERNEL_FUNCTION vector3 reflectance(const reflector *mirror, vector3 towards) {
    float cosine = dot(mirror->normal, towards);
    if (!(cosine > 0)) {
        return splat(0);
    }
    return scale(add(mirror->diffuse, specular_reflection(mirror, towards, cosine, 0)),
                 cosine * (1 / LIGHT_PI));
}

#endif
