// deny EPERM|ENOSYS|kill CALL[,CALL...] COMMAND...: runs a command under a seccomp filter, as containers do.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string_view>
#include <utility>
#include <vector>

int main(int argc, char** argv) {
    constexpr std::pair<std::string_view, unsigned> calls[] = {{"process_vm_readv", SYS_process_vm_readv},
                                                               {"process_vm_writev", SYS_process_vm_writev},
                                                               {"memfd_create", SYS_memfd_create},
                                                               {"membarrier", SYS_membarrier},
                                                               {"pidfd_open", SYS_pidfd_open},
                                                               {"pidfd_getfd", SYS_pidfd_getfd},
                                                               {"sched_setaffinity", SYS_sched_setaffinity}};
    if (argc < 4) return 2;
    const std::string_view answer = argv[1], denied = argv[2];
    const unsigned action = answer == "kill" ? SECCOMP_RET_KILL_PROCESS
                                             : SECCOMP_RET_ERRNO | (answer == "ENOSYS" ? ENOSYS : EPERM);

    std::vector<sock_filter> steps = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (const auto& [name, number] : calls) {
        if (denied.find(name) == std::string_view::npos) continue;
        steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1));
        steps.push_back(BPF_STMT(BPF_RET | BPF_K, action));
    }
    if (steps.size() == 1) return 2;
    steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    const sock_fprog filter{static_cast<unsigned short>(steps.size()), steps.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execvp(argv[3], argv + 3);
    std::perror("deny");
    return 2;
}
