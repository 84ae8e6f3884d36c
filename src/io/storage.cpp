#include "io/storage.hpp"
