// The POSIX file under an MPI file.
#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "io/access.hpp"

namespace methane::io {

// The path in a file name, which may begin with one of ROMIO's prefixes, such as "ufs:".
std::string path_of(std::string_view name);
void remove_path(const std::string& path);

// Bytes [start, end) of a file.
struct Extent {
    Count start = 0, end = 0;

    Count size() const { return end - start; }
};

// Errors name the file, and have the class that fits errno.
class Storage {
public:
    // A byte-range lock against other processes, and against this one's other threads.
    class Lock {
    public:
        Lock(Storage& storage, Extent extent, Direction direction);
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;
        ~Lock();

    private:
        Storage& storage_;
        Extent extent_;
        std::lock_guard<std::mutex> turn_;
    };

    // Part of the file as memory, with all its pages faulted in, since a fault that fails later is a SIGBUS.
    // It is empty if that cannot be done; read() or write() then does the work, or says what is wrong.
    class Mapping {
    public:
        enum class Pages { any, only_large };

        Mapping(Storage& storage, Extent extent, Direction direction, Pages pages);
        Mapping(const Mapping&) = delete;
        Mapping& operator=(const Mapping&) = delete;
        ~Mapping();

        // The extent's first byte, or null.
        std::byte* data() const { return data_; }

    private:
        bool populate(Extent extent) const;
        bool has_large_pages(Extent extent) const;

        int advice_;
        Count first_ = 0;  // the place in the file of `pages_`
        void* pages_ = nullptr;
        std::size_t size_ = 0;
        std::byte* data_ = nullptr;
    };

    Storage(std::string path, unsigned mode, unsigned permissions);
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    // Whether all who have the file open share this machine's page cache, as far as its file system tells.
    bool is_local() const { return is_local_; }
    void treat_as_remote() { is_local_ = false; }
    // Says where this process stands among those that opened the file together.
    void join(int rank, int ranks) { rank_ = rank, ranks_ = ranks; }
    bool is_shared() const { return ranks_ > 1; }
    // False for a file that this user may only write.
    bool is_readable() const { return is_readable_; }
    bool can_map() const { return is_local_ && is_readable_ && is_regular_; }
    bool is_in_memory() const { return is_in_memory_; }
    bool can_lock() const { return can_lock_; }

    // Both go on after a short transfer. A read returns less only at the end of the file.
    Count read(Count offset, std::span<std::byte> to) const;
    void write(Count offset, std::span<const std::byte> from);

    Count length() const;
    void resize(Count length);
    void preallocate(Count length);
    // Reserves blocks and lengthens the file, but never shortens it. Returns whether it could.
    bool try_allocate(Extent extent) const;

    void sync();
    // Makes later reads and length() see what other hosts have flushed.
    void refresh() const;
    void close();

private:
    [[noreturn]] void fail(std::string_view action, int number) const;

    std::string path_;
    int descriptor_ = -1, rank_ = 0, ranks_ = 1;
    bool is_in_memory_ = false;
    bool is_readable_ = true, is_regular_ = false, is_local_ = false, can_lock_ = false;
    std::atomic<bool> is_dirty_{false};  // changed through this descriptor since the last sync
    std::mutex lock_holder_;             // threads share the descriptor, and so its locks
};

}  // namespace methane::io
