/* Double-precision 4x4 matrices for loading scenes, in USD's convention: points are rows, so
 * the translation is row 3, and a product applies its left factor first. */
#ifndef BASE_MATRIX_H
#define BASE_MATRIX_H

#include <stdbool.h>

typedef struct matrix4 {
    double at[4][4]; /* [row][column] */
} matrix4;

matrix4 matrix4_identity(void);
matrix4 matrix4_multiply(const matrix4 *first, const matrix4 *second);
/* False, leaving `inverse` undefined, if the matrix is singular. */
bool matrix4_invert(const matrix4 *matrix, matrix4 *inverse);

#endif
