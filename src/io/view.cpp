#include "io/view.hpp"
