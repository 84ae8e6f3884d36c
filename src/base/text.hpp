#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace methane {

// These ignore the program's locale: in a Turkish one, "I" is not the capital of "i".
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

std::string_view trimmed(std::string_view text);
// The items of a list, trimmed, without the empty ones.
std::vector<std::string_view> split_list(std::string_view text, char separator);

// "1 node", "2 nodes"
std::string counted(std::integral auto number, std::string_view noun) {
    return std::to_string(number).append(" ").append(noun).append(number == 1 ? "" : "s");
}

// Writes as much of `text` as fits in `room` bytes, with a terminating null. No room, nothing written.
void copy_cut(std::string_view text, char* destination, std::size_t room);

}  // namespace methane
