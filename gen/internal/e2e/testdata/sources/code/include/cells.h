#ifndef CELLS_H
#define CELLS_H
#include "types.h"
#define CELL(x, y, z) (((z) * STRIDE + (y)) * STRIDE + (x))
#endif
