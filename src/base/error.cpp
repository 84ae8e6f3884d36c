#include "base/error.hpp"

#include <system_error>

namespace methane {
namespace {

std::string_view remedy_for(int error_number) {
    switch (error_number) {
        case EMFILE: return " (raise ulimit -n)";
        case ENOMEM: return " (ulimit -v may be too low)";
        default: return {};
    }
}

}  // namespace

Error::Error(ErrorClass error_class, fmt::string_view sentence, fmt::format_args values, Formatted)
    : std::runtime_error(fmt::vformat(sentence, values)), error_class_(error_class) {}

void throw_system_error(std::string_view action, int number) {
    throw Error(number == ENOMEM ? ErrorClass::no_mem : ErrorClass::other, "cannot {}: {}{}", action,
                std::generic_category().message(number), remedy_for(number));
}

}  // namespace methane
