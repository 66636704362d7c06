#include "sensors/path/albedos.h"

#include "sensors/path/scatter.kernel.h"

enum { DIRECTIONS = 987, LATTICE_STEP = 610 }; /* Fibonacci numbers */

static facet_albedo measure(float roughness, float facing) {
    /* Red is reflected whole, and green only by Schlick's term. */
    scatterer layers = {.mirror = {.normal = {0, 0, 1},
                                   .eye = {sqrtf(1 - facing * facing), 0, facing},
                                   .facing = facing,
                                   .base = lobe_of(vector(1, 0, 0), 1, roughness, facing, 1, 1),
                                   .has_base = true},
                        .base_chance = 1};
    layers.mirror.base.share = layers.mirror.base.single = 1;
    double red = 0, green = 0;
    for (int index = 0; index < DIRECTIONS; index++) {
        sample_pair pair = {((float)index + 0.5F) / DIRECTIONS,
                            ((float)(index * LATTICE_STEP % DIRECTIONS) + 0.5F) / DIRECTIONS};
        response reply = respond(&layers, scatter(&layers, pair).direction);
        if (reply.density > 0) {
            red += reply.specular.x / reply.density;
            green += reply.specular.y / reply.density;
        }
    }
    return (facet_albedo){(float)(red / DIRECTIONS), (float)(green / red)};
}

void measure_albedos(facet_albedo *table) {
    for (int row = 0; row < ALBEDO_SIDE; row++) {
        for (int column = 0; column < ALBEDO_SIDE; column++) {
            float root = (float)column / (ALBEDO_SIDE - 1);
            table[row * ALBEDO_SIDE + column] =
                measure((float)row / (ALBEDO_SIDE - 1), fmaxf(root * root, LEAST_COSINE));
        }
    }
}
