#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace methane::shm {

// Copies to and from another process's own memory in one step, with process_vm_readv and process_vm_writev.
// Containers and hardened systems deny those, so every caller needs another way too.
class KernelCopier {
public:
    // A process id alone could name a stranger in another namespace, so the first use reads a secret back.
    struct Identity {
        int pid;
        std::uintptr_t secret_address;
        std::uint64_t secret;
    };
    static Identity own_identity();
    // Where only ancestors may trace a process (Yama), admits the launcher's descendants.
    static void admit_descendants_of(int launcher_pid);

    bool is_allowed(const Identity& peer);
    bool read(const Identity& peer, std::uintptr_t address, std::span<std::byte> to);
    bool write(const Identity& peer, std::uintptr_t address, std::span<const std::byte> from);

private:
    enum class Verdict : std::uint8_t { untried, allowed, denied };
    bool note(bool succeeded);

    std::atomic<Verdict> verdict_{Verdict::untried};
};

}  // namespace methane::shm
