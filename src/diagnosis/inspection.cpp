#include "diagnosis/inspection.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <net/if.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>

#include "base/error.hpp"
#include "base/task_status.hpp"
#include "shm/local_socket.hpp"

namespace methane::diagnosis {
namespace {

namespace fs = std::filesystem;

constexpr const char* library_thread = "methane-netmod";

struct Frame {
    std::string_view function, file;  // the function only if it is exported
    std::uintptr_t offset = 0;
};

Frame frame_at(void* return_address) {
    const char* const call = static_cast<const char*>(return_address) - 1;
    Dl_info symbol{};
    link_map* object = nullptr;
    if (dladdr1(call, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return {};
    const std::string_view path = symbol.dli_fname;
    return {symbol.dli_sname ? symbol.dli_sname : "", path.substr(path.rfind('/') + 1),
            reinterpret_cast<std::uintptr_t>(call) - object->l_addr};
}

std::string text_of(const Frame& frame) {
    std::string place = fmt::format("{}+{:#x}", frame.file, frame.offset);
    if (frame.function.empty()) return place;
    const std::string symbol(frame.function);
    const std::unique_ptr<char, decltype(&std::free)> demangled(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
        std::free);
    const std::string_view name = demangled ? std::string_view(demangled.get()) : symbol;
    return fmt::format("{:.60} ({})", name.substr(0, name.find('(')), place);
}

// Their folders in /proc. Empty if the process is gone.
std::vector<std::string> threads_of(std::string_view process) {
    std::vector<std::string> folders;
    std::error_code gone;
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", process), gone);
         thread != fs::directory_iterator(); thread.increment(gone))
        folders.push_back(thread->path());
    return folders;
}

// Most ranks start without a second thread, and then need not read /proc.
std::vector<std::string> own_threads_if_several() {
    return __libc_single_threaded ? std::vector<std::string>() : threads_of("self");
}

// The program itself may be methane-tune.
bool belongs_to_library(const TaskStatus& thread, const std::string& program) {
    return thread.name.starts_with("methane-") && thread.name != program;
}

void add_tcp_traffic(int socket, Traffic& traffic) {
    constexpr int connecting = 2,
                  listening = 10;  // the C library's header has these, but not the byte counts
    tcp_info tcp{};
    socklen_t size = sizeof tcp;
    if (getsockopt(socket, IPPROTO_TCP, TCP_INFO, &tcp, &size) < 0) return;
    if (tcp.tcpi_state == listening) {
        traffic.is_queued |= tcp.tcpi_unacked > 0;  // here, the connections not yet accepted
        return;
    }
    int unread = 0, unacknowledged = 0;
    ioctl(socket, SIOCINQ, &unread);
    ioctl(socket, SIOCOUTQ, &unacknowledged);
    traffic.is_queued |= tcp.tcpi_state == connecting || unread > 0 || unacknowledged > 0;
    constexpr int smallest_buffer = 4096;
    traffic.is_backed_up |= tcp.tcpi_notsent_bytes > 0 || unacknowledged > smallest_buffer;
    traffic.bytes_received += tcp.tcpi_bytes_received;
}

}  // namespace

CallSite current_call() {
    constexpr int deepest = 96;
    void* addresses[deepest];
    const int depth = backtrace(addresses, deepest);
    CallSite found;
    bool has_seen_library = false;  // a sanitizer's frame may come first
    for (int index = 0; index < depth && found.site.empty(); ++index) {
        const Frame frame = frame_at(addresses[index]);
        const std::string_view name = frame.function.substr(frame.function.starts_with('P') ? 1 : 0);
        const bool is_mpi = name.starts_with("MPI_") || name.starts_with("MPIX_");
        if (is_mpi && found.call.empty()) found.call = name;
        // Tools' wrappers and the Fortran library lie between the entry point and the program.
        const bool is_library = frame.file.starts_with("libmpi");
        if (has_seen_library && !is_library && !is_mpi && !frame.file.empty()) found.site = text_of(frame);
        has_seen_library |= is_library;
    }
    return found;
}

Snapshot::State state_of_process(int process) {
    using enum Snapshot::State;
    const std::string program = read_task(fmt::format("/proc/{}", process)).value_or(TaskStatus{}).name;
    Snapshot::State state = exited;
    for (const std::string& thread : threads_of(std::to_string(process))) {
        const std::optional<TaskStatus> task = read_task(thread);
        if (!task || task->state == 'Z' || belongs_to_library(*task, program)) continue;
        if (task->state == 'T' || task->state == 't') return stopped;
        state = task->state == 'R' || state == computing ? computing : sleeping;
    }
    return state;
}

ThreadCensus count_threads() {
    const std::string caller = std::to_string(gettid());
    const std::string program = read_task("/proc/self").value_or(TaskStatus{}).name;
    ThreadCensus census;
    for (const fs::path& thread : fs::directory_iterator("/proc/self/task")) {
        // One that has just ended may have started another, which the listing has missed.
        const TaskStatus task = read_task(thread).value_or(TaskStatus{"", 'R'});
        if (task.state == 'Z') continue;
        const bool is_ours = belongs_to_library(task, program);
        census.of_program += is_ours ? 0 : 1;
        if (task.state != 'S' && thread.filename() != caller)
            ++(is_ours ? census.running_in_library : census.running_in_program);
    }
    return census;
}

StartingLibraryThreads::StartingLibraryThreads() : earlier_threads_(own_threads_if_several()) {
    pthread_getname_np(pthread_self(), own_name_.data(), own_name_.size());
    pthread_setname_np(pthread_self(), library_thread);
}

// UCX gives its thread a name of its own.
StartingLibraryThreads::~StartingLibraryThreads() {
    pthread_setname_np(pthread_self(), own_name_.data());
    for (const std::string& thread : own_threads_if_several()) {
        if (std::ranges::count(earlier_threads_, thread) > 0) continue;
        if (const auto task = read_task(thread); task && task->name == "async")
            std::ofstream(thread + "/comm") << library_thread;
    }
}

Traffic traffic_in_kernel() {
    Traffic traffic;
    for (const fs::path& entry : fs::directory_iterator("/proc/self/fd")) {
        std::error_code closed;
        const std::string target = fs::read_symlink(entry, closed);
        if (target.starts_with("socket:")) add_tcp_traffic(std::stoi(entry.filename()), traffic);
        for (const std::string_view device : {"/dev/infiniband/", "/dev/cxi", "/dev/hfi"})
            traffic.is_hidden |= target.starts_with(device);
    }
    return traffic;
}

bool loopback_is_down() {
    ifreq interface = {};
    std::string_view("lo").copy(interface.ifr_name, IFNAMSIZ);
    const Descriptor socket = shm::open_local_socket(SOCK_DGRAM);
    return ioctl(socket.get(), SIOCGIFFLAGS, &interface) == 0 && (interface.ifr_flags & IFF_UP) == 0;
}

}  // namespace methane::diagnosis
