#include "base/plugins.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <climits>
#include <filesystem>

namespace methane {
namespace {

// The library may have been found by a relative path, and the program have changed its folder since.
std::filesystem::path own_file() {
    Dl_info library{};
    link_map* object = nullptr;
    ::dladdr1(reinterpret_cast<const void*>(&own_file), &library, reinterpret_cast<void**>(&object),
              RTLD_DL_LINKMAP);
    std::filesystem::path file = library.dli_fname;
    const bool is_program = object->l_name[0] == '\0';
    char origin[PATH_MAX];
    if (file.is_absolute() || is_program || ::dlinfo(object, RTLD_DI_ORIGIN, origin) != 0) return file;
    return origin / file.filename();
}

}  // namespace

std::string library_folder() { return std::filesystem::weakly_canonical(own_file()).parent_path(); }

std::string plugin_folder() { return std::filesystem::path(library_folder()) / "methane"; }

std::optional<std::string> own_plugin(const std::string& file_name) {
    const std::filesystem::path installed = plugin_folder();
    // In a build tree, the library and the plug-ins lie side by side.
    for (const std::filesystem::path& file : {installed / file_name, installed.parent_path() / file_name})
        if (::access(file.c_str(), F_OK) == 0) return file;
    return std::nullopt;
}

}  // namespace methane
