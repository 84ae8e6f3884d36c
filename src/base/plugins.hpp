#pragma once

#include <optional>
#include <string>

namespace methane {

// Where Methane's own plug-ins are installed. It is found from the library's place, so a tree can be moved.
std::string plugin_folder();

// The path of one of them, if it was built.
std::optional<std::string> own_plugin(const std::string& file_name);

}  // namespace methane
