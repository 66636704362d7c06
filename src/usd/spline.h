/* An attribute's spline, as it is authored. Times are the layer's own time codes. The enumerators
 * have OpenUSD's numbers, which crate files store. */
#ifndef USD_SPLINE_H
#define USD_SPLINE_H

#include "usd/name_table.h"

typedef enum spline_interpolation {
    SPLINE_INTERPOLATE_NONE, /* no value up to the next knot */
    SPLINE_INTERPOLATE_HELD,
    SPLINE_INTERPOLATE_LINEAR,
    SPLINE_INTERPOLATE_CURVE
} spline_interpolation;

typedef enum spline_extrapolation_mode {
    SPLINE_EXTRAPOLATE_NONE, /* no value */
    SPLINE_EXTRAPOLATE_HELD,
    SPLINE_EXTRAPOLATE_LINEAR,
    SPLINE_EXTRAPOLATE_SLOPED,
    SPLINE_EXTRAPOLATE_REPEAT,
    SPLINE_EXTRAPOLATE_RESET,
    SPLINE_EXTRAPOLATE_OSCILLATE
} spline_extrapolation_mode;

typedef enum spline_tangent_algorithm {
    SPLINE_TANGENT_AS_WRITTEN,
    SPLINE_TANGENT_CUSTOM,   /* as written too; a mark for editors */
    SPLINE_TANGENT_AUTO_EASE /* OpenUSD works the tangent out afresh from the neighbouring knots */
} spline_tangent_algorithm;

typedef struct spline_tangent {
    double width; /* in time, never negative; a Hermite curve ignores it */
    double slope;
    spline_tangent_algorithm algorithm;
} spline_tangent;

/* Values and slopes are already rounded to the attribute's type. */
typedef struct spline_knot {
    double time;
    double value;     /* at the knot and after it */
    double pre_value; /* the limit from before; equal to `value` unless the knot is dual */
    bool is_dual;
    spline_interpolation interpolation; /* up to the next knot; held if unauthored */
    spline_tangent pre, post;
    const name_table *custom_data; /* of field; NULL if there is none */
} spline_knot;

typedef struct spline_extrapolation {
    spline_extrapolation_mode mode; /* held if unauthored */
    double slope;                   /* when sloped */
    bool has_loop_boundary;         /* then only the knots from this end to that time loop */
    double loop_boundary;
} spline_extrapolation;

/* The knots in [start, end) are repeated before and after. All zero if unauthored. */
typedef struct spline_inner_loop {
    double start, end;
    int32_t loops_before, loops_after;
    double value_offset; /* for each repeat */
} spline_inner_loop;

typedef struct spline {
    bool is_hermite; /* else Bezier */
    spline_extrapolation pre, post;
    spline_inner_loop inner_loop;
    ARRAY(spline_knot) knots; /* sorted by time, which is finite, with no repeats; may be empty */
} spline;

#endif
