#include "io/two_phase.hpp"
