// Data representations: how the basic types are stored in a file.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "datatype/datatype.hpp"

namespace methane::io {

struct Representation {
    // Converts `count` basic elements, from number `position` on in the array of `type` at `memory`.
    using Convert = std::function<void(void* memory, const Datatype& type, Count count, void* stored,
                                       Count position, void* extra_state)>;
    using Measure = std::function<Count(const Datatype& basic, void* extra_state)>;
    enum class Kind { native, external32, user };

    std::string name;
    Kind kind;
    Convert read{}, write{};  // empty if the bytes are stored as they are in memory
    Measure extent{};
    void* extra_state = nullptr;
};

// Representations last until the process ends.
void register_representation(Representation representation);
const Representation& find_representation(std::string_view name);

// The bytes that types take in a file. It asks a user's function once for each basic type.
class StoredSizes {
public:
    explicit StoredSizes(const Representation& representation) : representation_(representation) {}

    Count of(TypeId basic);
    Count of(const Datatype& type);

private:
    const Representation& representation_;
    std::array<Count, predefined_type_count> known_{};
};

}  // namespace methane::io
