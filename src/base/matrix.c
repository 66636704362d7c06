#include "base/matrix.h"

#include <math.h>

matrix4 matrix4_identity(void) {
    return (matrix4){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
}

matrix4 matrix4_multiply(const matrix4 *first, const matrix4 *second) {
    matrix4 product = {0};
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++) {
            for (int inner = 0; inner < 4; inner++) {
                product.at[row][column] += first->at[row][inner] * second->at[inner][column];
            }
        }
    }
    return product;
}

static void swap_rows(matrix4 *matrix, int first, int second) {
    for (int column = 0; column < 4; column++) {
        double held = matrix->at[first][column];
        matrix->at[first][column] = matrix->at[second][column];
        matrix->at[second][column] = held;
    }
}

/* Scales the pivot's row to a leading one and clears its column, in both matrices alike. */
static void eliminate(matrix4 *left, matrix4 *right, int pivot) {
    double divisor = left->at[pivot][pivot];
    for (int column = 0; column < 4; column++) {
        left->at[pivot][column] /= divisor;
        right->at[pivot][column] /= divisor;
    }
    for (int row = 0; row < 4; row++) {
        double factor = row == pivot ? 0 : left->at[row][pivot];
        for (int column = 0; column < 4; column++) {
            left->at[row][column] -= factor * left->at[pivot][column];
            right->at[row][column] -= factor * right->at[pivot][column];
        }
    }
}

bool matrix4_invert(const matrix4 *matrix, matrix4 *inverse) {
    matrix4 work = *matrix;
    *inverse = matrix4_identity();
    for (int pivot = 0; pivot < 4; pivot++) {
        int largest = pivot;
        for (int row = pivot + 1; row < 4; row++) {
            largest = fabs(work.at[row][pivot]) > fabs(work.at[largest][pivot]) ? row : largest;
        }
        if (!isnormal(work.at[largest][pivot])) {
            return false;
        }
        swap_rows(&work, pivot, largest);
        swap_rows(inverse, pivot, largest);
        eliminate(&work, inverse, pivot);
    }
    return true;
}
