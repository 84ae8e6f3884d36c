#include "io/representation.hpp"
