#include "tools/tune/progress_bar.hpp"

#include <fcntl.h>

#include <csignal>
#include <cstdio>
#include <string>

namespace methane::tune {

ProgressBar::ProgressBar(bool wanted) {
    const int terminal = wanted ? ::open("/dev/tty", O_WRONLY | O_NOCTTY | O_CLOEXEC) : -1;
    if (terminal < 0) return;
    terminal_ = Descriptor(terminal, "open the terminal");
    std::signal(SIGTTOU, SIG_IGN);  // a rank is not in the terminal's foreground group
}

void ProgressBar::show(double share_done, std::string_view activity) const {
    constexpr int width = 30;
    draw(fmt::format("[{:<{}}] {:3.0f}% {}", std::string(std::size_t(share_done * width), '#'), width,
                     100 * share_done, activity));
}

void ProgressBar::draw(std::string_view line) const {
    if (terminal_) ::dprintf(terminal_.get(), "\r%.*s\033[K", int(line.size()), line.data());
}

}  // namespace methane::tune
