#include "io/shared_pointer.hpp"
