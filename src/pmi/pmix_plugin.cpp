#include "pmi/pmix_plugin.hpp"

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/plugins.hpp"
#include "base/signals_blocked.hpp"

namespace methane::pmi {

std::unique_ptr<Client> connect_by_pmix(int launcher_pid) {
    const std::optional<std::string> file = own_plugin("pmi_pmix.so");
    if (!file)
        throw Error(ErrorClass::other,
                    "it speaks PMIx, and this Methane was built without (install libpmix-dev, or configure "
                    "--with-pmix=DIR)");
    const SignalsBlocked blocked;  // libpmix starts a thread
    // Global, since libpmix loads components of its own that expect its symbols.
    void* const plugin = ::dlopen(file->c_str(), RTLD_NOW | RTLD_GLOBAL);
    void* const entry = plugin ? ::dlsym(plugin, pmix_entry) : nullptr;
    if (!entry) throw Error(ErrorClass::other, "the PMIx plug-in cannot be loaded ({})", ::dlerror());
    const auto log = [](int rank, std::string_view sentence) {
        set_log_rank(rank);
        log_line("{}", sentence);
    };
    return std::unique_ptr<Client>(reinterpret_cast<ConnectByPmix*>(entry)({launcher_pid, log}));
}

}  // namespace methane::pmi
