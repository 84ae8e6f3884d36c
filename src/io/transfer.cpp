#include "io/transfer.hpp"
