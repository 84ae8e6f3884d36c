#include "binding/files.hpp"
