#include "netmod/environment.hpp"

#include "netmod/ucx/defaults.hpp"

namespace methane::netmod {

Variables loading_variables(std::string_view netmod) {
    if (netmod == "ucx") return ucx::loading_defaults(ucx::rdma_is_usable());
    // The PSM libraries that libfabric may be linked with would take INT, TERM, ABRT, SEGV, BUS and ILL.
    if (netmod == "ofi") return {{"IPATH_NO_BACKTRACE", "1"}, {"HFI_NO_BACKTRACE", "1"}};
    return {};
}

}  // namespace methane::netmod
