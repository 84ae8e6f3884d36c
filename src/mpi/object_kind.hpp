#pragma once

#include <string_view>

namespace methane {

// What an error handler or an attribute key was made for. Their callbacks take the object as a RefCounted,
// and may cast it to the kind's class.
enum class ObjectKind { comm, datatype, window, file, session };

constexpr std::string_view plural_name(ObjectKind kind) {
    constexpr std::string_view names[] = {"communicators", "datatypes", "windows", "files", "sessions"};
    return names[static_cast<int>(kind)];
}

}  // namespace methane
