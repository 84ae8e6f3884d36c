// The ways in which methane-info writes what it found.
#pragma once

#include "tools/info/decision.hpp"
#include "tools/info/inventory.hpp"

namespace methane::info {

std::string as_text(const Inventory& inventory);
std::string as_text(const Decision& decision);

std::string as_json(const Inventory& inventory);
std::string as_json(const Decision& decision);

// The reference pages, in Markdown. They hold nothing that differs between builds.
std::string algorithms_page(const Inventory& inventory);
std::string settings_page(const Inventory& inventory);

}  // namespace methane::info
