// Stands for #pragma pack_matrix(column_major).
#include "heddle_pack_matrix.hlsli"
#undef HEDDLE_MATRIX_ORDER
#define HEDDLE_MATRIX_ORDER HeddleColumnMajor
