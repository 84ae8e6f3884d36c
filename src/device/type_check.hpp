// Under METHANE_CHECK, each of the program's messages is labelled with its type signature.
#pragma once

#include "base/checking.hpp"
#include "device/inspection.hpp"

namespace methane::device {

inline bool checks_types_in(Lane lane) { return is_checking && lane == Lane::user; }

Label type_label_of(const ConstBuffer& data);
// Fails a receive whose datatype does not start with the message's signature.
Inspector& type_inspector();

}  // namespace methane::device
