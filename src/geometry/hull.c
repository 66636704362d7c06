/* The points are stretched to fill a grid of integers, where the side of a plane that a point is on
 * is exact. So no input, however degenerate, can tear the surface. */
#include "geometry/hull.h"

#include <string.h>

/* A determinant of three differences of this size fits 63 bits. */
#define GRID_SIZE 1e6
/* In grid steps: nearer points count as inside, and narrower triangles have no reliable normal. */
#define TOLERANCE 16.0
#define SLIVER_WIDTH 64.0
/* Of points that are equally far, a corner is better than the middle of an edge or a face. */
#define CORNER_BIAS 1e-3
/* As fractions of the length. */
#define FLATNESS 1e-4
#define THICKNESS 1e-3

typedef struct site {
    vector3d point, cell; /* as given, and on the grid */
    double height;        /* above `face` */
    size_t face;
} site;

typedef struct face {
    uint32_t corners[3];
    vector3d normal; /* whole numbers, below 2^53 */
    double inverse_length;
    bool is_removed;
} face;

typedef struct builder {
    ARRAY(site) outside;
    site corners[HULL_MAX_POINTS];
    uint32_t corner_count;
    ARRAY(face) faces;
    arena memory;
} builder;

/* The longest part of `point - origin` that is at right angles to the first `count` unit axes. The
 * whole of it counts too, by the factor `bias`. */
static size_t find_farthest(const vector3d *points, size_t point_count, vector3d origin,
                            const vector3d *axes, int count, double bias, vector3d *longest) {
    size_t farthest = 0;
    double best_score = 0;
    *longest = (vector3d){0};
    for (size_t index = 0; index < point_count; index++) {
        vector3d rest = subtract3d(points[index], origin);
        double score = bias * dot3d(rest, rest);
        for (int axis = 0; axis < count; axis++) {
            rest = add_scaled3d(rest, axes[axis], -dot3d(rest, axes[axis]));
        }
        score += dot3d(rest, rest);
        if (score > best_score) {
            best_score = score;
            *longest = rest;
            farthest = index;
        }
    }
    return farthest;
}

/* Axes along the length, the width and the depth of the points. Returns the length. */
static double find_axes(const vector3d *points, size_t count, vector3d *axes) {
    vector3d end = points[find_farthest(points, count, points[0], axes, 0, 0, &axes[0])];
    find_farthest(points, count, end, axes, 0, 0, &axes[0]);
    double length = length3d(axes[0]);
    if (length > 0) {
        axes[0] = normalize3d(axes[0]);
        find_farthest(points, count, end, axes, 1, 0, &axes[1]);
        if (length3d(axes[1]) < 1e-9 * length) {
            bool is_along_x = fabs(axes[0].at[0]) > 0.5;
            axes[1] = cross3d(axes[0], (vector3d){{!is_along_x, is_along_x, 0}});
        }
        axes[1] = normalize3d(axes[1]);
        axes[2] = cross3d(axes[0], axes[1]);
    }
    return length;
}

/* Sets one coordinate of the cells, after doubling the points if they are flat along it. */
static void fill_grid(builder *hull, int axis, vector3d direction, double length) {
    size_t count = hull->outside.count;
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t index = 0; index < count; index++) {
        double along = dot3d(hull->outside.items[index].point, direction);
        low = fmin(low, along);
        high = fmax(high, along);
    }
    for (size_t index = 0; index < count; index++) {
        site *at = &hull->outside.items[index];
        double along = dot3d(at->point, direction) - (low + high) / 2;
        if (high - low >= FLATNESS * length) {
            at->cell.at[axis] = round(along / (high - low) * GRID_SIZE);
            continue;
        }
        at->point = add_scaled3d(at->point, direction, -along - THICKNESS * length / 2);
        at->cell.at[axis] = -GRID_SIZE / 2;
        site twin = *at;
        twin.point = add_scaled3d(twin.point, direction, THICKNESS * length);
        twin.cell.at[axis] = GRID_SIZE / 2;
        ARRAY_PUSH(&hull->memory, &hull->outside, twin);
    }
}

/* Its sign is exact. */
static double height_above(const builder *hull, const face *plane, vector3d cell) {
    vector3d offset = subtract3d(cell, hull->corners[plane->corners[0]].cell);
    int64_t volume = 0;
    for (int axis = 0; axis < 3; axis++) {
        volume += (int64_t)plane->normal.at[axis] * (int64_t)offset.at[axis];
    }
    return (double)volume * plane->inverse_length;
}

static void add_face(builder *hull, uint32_t first, uint32_t second, uint32_t third) {
    vector3d origin = hull->corners[first].cell;
    vector3d normal = cross3d(subtract3d(hull->corners[second].cell, origin),
                              subtract3d(hull->corners[third].cell, origin));
    ARRAY_PUSH(&hull->memory, &hull->faces,
               (face){{first, second, third}, normal, 1 / length3d(normal), false});
}

static void start_tetrahedron(builder *hull) {
    size_t count = hull->outside.count;
    vector3d *cells = ARENA_NEW(&hull->memory, vector3d, count);
    for (size_t index = 0; index < count; index++) {
        cells[index] = hull->outside.items[index].cell;
    }
    vector3d axes[3];
    size_t first = find_farthest(cells, count, (vector3d){0}, axes, 0, 0, &axes[0]);
    hull->corners[0] = hull->outside.items[first];
    for (int axis = 0; axis < 3; axis++) {
        size_t next =
            find_farthest(cells, count, cells[first], axes, axis, CORNER_BIAS, &axes[axis]);
        hull->corners[axis + 1] = hull->outside.items[next];
        axes[axis] = normalize3d(axes[axis]);
    }
    uint32_t second = dot3d(cross3d(axes[0], axes[1]), axes[2]) < 0 ? 1 : 2;
    uint32_t third = 3 - second;
    hull->corner_count = 4;
    hull->faces.count = 0;
    add_face(hull, 0, second, third);
    add_face(hull, second, 0, 3);
    add_face(hull, third, second, 3);
    add_face(hull, 0, third, 3);
}

/* Finds a face for each point that lacks one, and forgets the points that are inside. */
static void sort_out_points(builder *hull, bool is_first) {
    size_t kept = 0;
    for (size_t index = 0; index < hull->outside.count; index++) {
        site at = hull->outside.items[index];
        if (is_first || hull->faces.items[at.face].is_removed) {
            at.height = 0;
            for (size_t other = 0; other < hull->faces.count; other++) {
                const face *plane = &hull->faces.items[other];
                double height = plane->is_removed ? 0 : height_above(hull, plane, at.cell);
                if (height > at.height) {
                    at.height = height;
                    at.face = other;
                }
            }
        }
        if (at.height > TOLERANCE) {
            hull->outside.items[kept++] = at;
        }
    }
    hull->outside.count = kept;
}

/* The farthest point in the direction of the face that has the highest point above it. */
static site choose_corner(const builder *hull) {
    const site *best = &hull->outside.items[0];
    for (size_t index = 0; index < hull->outside.count; index++) {
        best =
            hull->outside.items[index].height > best->height ? &hull->outside.items[index] : best;
    }
    const face *plane = &hull->faces.items[best->face];
    double best_score = 0;
    for (size_t index = 0; index < hull->outside.count; index++) {
        const site *at = &hull->outside.items[index];
        double height = height_above(hull, plane, at->cell);
        double score = height + CORNER_BIAS / GRID_SIZE * dot3d(at->cell, at->cell);
        if (height > TOLERANCE && score > best_score) {
            best = at;
            best_score = score;
        }
    }
    return *best;
}

static void add_corner(builder *hull, site corner) {
    bool is_removed_edge[HULL_MAX_POINTS][HULL_MAX_POINTS] = {0};
    for (size_t index = 0; index < hull->faces.count; index++) {
        face *plane = &hull->faces.items[index];
        if (!plane->is_removed && height_above(hull, plane, corner.cell) > 0) {
            plane->is_removed = true;
            for (int side = 0; side < 3; side++) {
                is_removed_edge[plane->corners[side]][plane->corners[(side + 1) % 3]] = true;
            }
        }
    }
    uint32_t added = hull->corner_count++;
    hull->corners[added] = corner;
    for (uint32_t from = 0; from < added; from++) {
        for (uint32_t to = 0; to < added; to++) {
            if (is_removed_edge[from][to] && !is_removed_edge[to][from]) {
                add_face(hull, from, to, added);
            }
        }
    }
}

static void wrap(builder *hull) {
    start_tetrahedron(hull);
    sort_out_points(hull, true);
    while (hull->outside.count && hull->corner_count < HULL_MAX_POINTS) {
        add_corner(hull, choose_corner(hull));
        sort_out_points(hull, false);
    }
}

/* A corner that is all but on the line between two others, or HULL_MAX_POINTS. */
static uint32_t find_sliver(const builder *hull) {
    for (size_t index = 0; index < hull->faces.count; index++) {
        const face *plane = &hull->faces.items[index];
        double longest = 0;
        uint32_t opposite = 0;
        for (int side = 0; side < 3 && !plane->is_removed; side++) {
            double edge = length3d(subtract3d(hull->corners[plane->corners[side]].cell,
                                              hull->corners[plane->corners[(side + 1) % 3]].cell));
            opposite = edge > longest ? plane->corners[(side + 2) % 3] : opposite;
            longest = fmax(longest, edge);
        }
        if (SLIVER_WIDTH * longest * plane->inverse_length > 1) {
            return opposite;
        }
    }
    return HULL_MAX_POINTS;
}

static void remove_slivers(builder *hull) {
    while (hull->corner_count > 4) {
        uint32_t unwanted = find_sliver(hull);
        if (unwanted >= HULL_MAX_POINTS) {
            return;
        }
        hull->corners[unwanted] = hull->corners[hull->corner_count - 1];
        hull->outside.count = hull->corner_count - 1;
        memcpy(hull->outside.items, hull->corners, hull->outside.count * sizeof(site));
        wrap(hull);
    }
}

static void write_hull(const builder *hull, vector3d origin, convex_hull *built) {
    uint32_t numbers[HULL_MAX_POINTS] = {0}; /* counted from 1 */
    for (size_t index = 0; index < hull->faces.count; index++) {
        const face *plane = &hull->faces.items[index];
        for (int side = 0; side < 3 && !plane->is_removed; side++) {
            uint32_t corner = plane->corners[side];
            if (!numbers[corner]) {
                built->points[built->point_count++] =
                    add_scaled3d(origin, hull->corners[corner].point, 1);
                numbers[corner] = built->point_count;
            }
            built->triangles[built->triangle_count][side] = numbers[corner] - 1;
        }
        built->triangle_count += !plane->is_removed;
    }
}

bool convex_hull_build(const vector3d *points, size_t count, convex_hull *built) {
    vector3d axes[3];
    double length = count ? find_axes(points, count, axes) : 0;
    memset(built, 0, sizeof *built);
    if (!(length > 0)) {
        return false;
    }
    builder hull = {0};
    for (size_t index = 0; index < count; index++) {
        ARRAY_PUSH(&hull.memory, &hull.outside,
                   (site){.point = subtract3d(points[index], points[0])});
    }
    for (int axis = 0; axis < 3; axis++) {
        fill_grid(&hull, axis, axes[axis], length);
    }
    wrap(&hull);
    remove_slivers(&hull);
    write_hull(&hull, points[0], built);
    arena_free(&hull.memory);
    return true;
}
