#pragma once

#include <optional>
#include <string>

namespace methane {

// Where the library lies, and where its own plug-ins are installed. Both are found at run time, so a tree can
// be moved.
std::string library_folder();
std::string plugin_folder();

// The path of one of them, if it was built.
std::optional<std::string> own_plugin(const std::string& file_name);

}  // namespace methane
