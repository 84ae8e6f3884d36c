// Of the calls that connect and disconnect jobs, MPI_Comm_disconnect is built.
#pragma once

#include "binding/communicators.hpp"
