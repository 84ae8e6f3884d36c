#include "io/agreement.hpp"
