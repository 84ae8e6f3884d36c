// With --enable-direct-netmod, the PSM libraries that libfabric may be linked with start before this library
// can set anything, and take signals. This gives them back before the application starts.
#include <dlfcn.h>
#include <signal.h>

#include <string_view>

namespace methane::netmod::ofi {

extern "C" [[gnu::constructor]] void methane_give_signals_back() {
    for (const int number : {SIGINT, SIGTERM, SIGABRT, SIGSEGV, SIGBUS, SIGILL}) {
        struct sigaction action {};
        Dl_info owner{};
        ::sigaction(number, nullptr, &action);
        if (!::dladdr(reinterpret_cast<void*>(action.sa_handler), &owner)) continue;
        const std::string_view file = owner.dli_fname;
        if (file.find("/libinfinipath.") != file.npos || file.find("/libpsm") != file.npos)
            ::signal(number, SIG_DFL);
    }
}

}  // namespace methane::netmod::ofi
