#include "base/plugins.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

namespace methane {

std::string plugin_folder() {
    Dl_info library{};
    ::dladdr(reinterpret_cast<const void*>(&plugin_folder), &library);
    return std::filesystem::weakly_canonical(library.dli_fname).parent_path() / "methane";
}

std::optional<std::string> own_plugin(const std::string& file_name) {
    const std::filesystem::path installed = plugin_folder();
    // In a build tree, the library and the plug-ins lie side by side.
    for (const std::filesystem::path& file : {installed / file_name, installed.parent_path() / file_name})
        if (::access(file.c_str(), F_OK) == 0) return file;
    return std::nullopt;
}

}  // namespace methane
