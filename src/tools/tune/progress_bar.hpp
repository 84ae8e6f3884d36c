#pragma once

#include <string_view>

#include "base/descriptor.hpp"

namespace methane::tune {

// One line on the process's terminal, if it has one. A launcher puts pipes in place of the standard streams,
// so they cannot tell.
class ProgressBar {
public:
    explicit ProgressBar(bool wanted);
    ~ProgressBar() { draw(""); }

    void show(double share_done, std::string_view activity) const;

private:
    void draw(std::string_view line) const;

    Descriptor terminal_;
};

}  // namespace methane::tune
