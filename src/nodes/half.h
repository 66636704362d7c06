/* Half-precision numbers, as their bits. */
#ifndef NODES_HALF_H
#define NODES_HALF_H

#include <stdint.h>

/* Rounds once, to nearest even; going through float would round twice. */
uint16_t half_from_double(double number);
double half_to_double(uint16_t half);

#endif
