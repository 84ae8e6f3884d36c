#include "io/user_data.hpp"
