// Spawning and the name service over PMIx. They need no state but libpmix's own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pmi/spawn_request.hpp"

namespace methane::pmi::pmix {

void spawn(const SpawnRequest& request);
std::string value_from_parent(std::string_view key);

bool publish_name(std::string_view service, std::string_view port);
std::optional<std::string> look_up_name(std::string_view service);
bool unpublish_name(std::string_view service);

}  // namespace methane::pmi::pmix
