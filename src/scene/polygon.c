/* Ear clipping, in the coordinate plane that the face is closest to. */
#include "scene/polygon.h"

#include <math.h>

typedef struct outline {
    polygon_corner *corners;
    int u, v; /* the axes in which it runs counter-clockwise */
} outline;

/* Twice the signed area of a triangle of corners. */
static double turn(const outline *face, uint32_t first, uint32_t second, uint32_t third) {
    const double *a = face->corners[first].position;
    const double *b = face->corners[second].position;
    const double *c = face->corners[third].position;
    return (b[face->u] - a[face->u]) * (c[face->v] - a[face->v]) -
           (b[face->v] - a[face->v]) * (c[face->u] - a[face->u]);
}

static outline flatten(polygon_corner *corners, uint32_t count) {
    outline best = {corners, 0, 1};
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        outline view = {corners, axis, (axis + 1) % 3};
        double area = 0;
        for (uint32_t corner = 2; corner < count; corner++) {
            area += turn(&view, 0, corner - 1, corner);
        }
        if (fabs(area) > largest) {
            largest = fabs(area);
            best = area > 0 ? view : (outline){corners, view.v, view.u};
        }
    }
    return best;
}

static bool coincide(const outline *face, uint32_t first, uint32_t second) {
    const double *a = face->corners[first].position;
    const double *b = face->corners[second].position;
    return a[face->u] == b[face->u] && a[face->v] == b[face->v];
}

/* Corners may coincide: a point may be repeated, and a slit may lead to a hole. */
static bool is_ear(const outline *face, uint32_t tip) {
    const polygon_corner *corners = face->corners;
    uint32_t before = corners[tip].previous;
    uint32_t after = corners[tip].next;
    if (turn(face, before, tip, after) <= 0) {
        return coincide(face, before, tip) || coincide(face, tip, after) ||
               coincide(face, before, after);
    }
    for (uint32_t other = corners[after].next; other != before; other = corners[other].next) {
        if (turn(face, before, tip, other) >= 0 && turn(face, tip, after, other) >= 0 &&
            turn(face, after, before, other) >= 0 && !coincide(face, other, before) &&
            !coincide(face, other, tip) && !coincide(face, other, after)) {
            return false;
        }
    }
    return true;
}

static bool is_convex(const outline *face, uint32_t count) {
    for (uint32_t tip = 0; tip < count; tip++) {
        const polygon_corner *corner = &face->corners[tip];
        /* A repeated point could hide a notch from the first test, but not from the second. */
        if (turn(face, corner->previous, tip, corner->next) < 0 ||
            turn(face, 0, tip, corner->next) < 0) {
            return false;
        }
    }
    return true;
}

bool polygon_triangulate(polygon_corner *corners, uint32_t count, uint32_t *triangles) {
    for (uint32_t corner = 0; corner < count; corner++) {
        corners[corner].previous = (corner ? corner : count) - 1;
        corners[corner].next = corner + 1 < count ? corner + 1 : 0;
    }
    outline face = flatten(corners, count);
    bool as_fan = count == 3 || is_convex(&face, count);
    if (!as_fan && count > SCENE_MAX_CONCAVE_CORNERS) {
        return false;
    }
    uint32_t tip = 1;
    for (uint32_t left = count; left >= 3; left--) {
        for (uint32_t tried = 0; !as_fan && !is_ear(&face, tip); tip = corners[tip].next) {
            as_fan = ++tried == left; /* an outline that crosses itself may have no ear */
        }
        uint32_t before = corners[tip].previous;
        uint32_t after = corners[tip].next;
        *triangles++ = before;
        *triangles++ = tip;
        *triangles++ = after;
        corners[before].next = after;
        corners[after].previous = before;
        tip = after;
    }
    return true;
}
