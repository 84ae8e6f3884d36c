#include "base/descriptor.hpp"

#include <fcntl.h>

namespace methane {

void Descriptor::write_all(std::string_view text, std::string_view action) const {
    while (!text.empty())
        text.remove_prefix(
            check_system(TEMP_FAILURE_RETRY(::write(number_, text.data(), text.size())), action));
}

void fill_closed_standard_streams() {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream)
        if (fcntl(stream, F_GETFD) < 0) check_system(open("/dev/null", O_RDWR), "open /dev/null");
}

}  // namespace methane
