#include "io/hints.hpp"
