#pragma once

#define SWAP_LIBRARY "libmethane_swap.so"
