#pragma once
#include <stdint.h>
#include "cells.h"

typedef float real;
typedef struct { real r, g, b, a; } colour;
