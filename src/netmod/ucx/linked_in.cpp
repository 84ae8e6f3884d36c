// With --enable-direct-netmod, UCX starts before the library can set anything, and takes signals. This gives
// them back before the application starts.
#include <signal.h>
#include <ucs/config/global_opts.h>
#include <ucs/debug/debug.h>

#include "netmod/support.hpp"

namespace methane::netmod::ucx {

extern "C" [[gnu::constructor]] void methane_give_signals_back() {
    const auto& options = ucs_global_opts;
    if (options.handle_errors != 0 && !user_has_set("UCX_HANDLE_ERRORS")) {
        for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) ucs_debug_disable_signal(number);
    }
    if (!user_has_set("UCX_DEBUG_SIGNO")) ucs_debug_disable_signal(static_cast<int>(options.debug_signo));
}

}  // namespace methane::netmod::ucx
