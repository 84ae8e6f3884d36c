#include "binding/stored_types.hpp"
