// Stands for #pragma pack_matrix(row_major).
#include "heddle_pack_matrix.hlsli"
#undef HEDDLE_MATRIX_ORDER
#define HEDDLE_MATRIX_ORDER HeddleRowMajor
