#include "io/stripes.hpp"
