#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "io/access.hpp"
#include "mpi/requests/user_request.hpp"

namespace methane::io {

class Hints;
class Operation;
class SharedPointer;
class Storage;
class View;

// An open file. It is a communicator of its own, which gives it a group, a context for its messages, and an
// error handler that also hears of its requests' errors. The calls that MPI makes collective are so here, and
// what the file system refuses in a blocking one fails it on all ranks.
class File final : public Comm {
public:
    // Stands for MPI_FILE_NULL. New files start with its error handler.
    static Comm& null();
    static void remove(std::string_view name);

    File(Comm& parent, std::string_view name, unsigned mode, const Info* hints);
    ~File() override;
    // Once it has waited for the other ranks, the file is closed even if this throws.
    void close();
    bool is_spent() const { return !storage_; }

    unsigned mode() const { return mode_; }
    std::vector<Info::Entry> hints_in_force() const;
    void set_hints(const Info* hints);

    Count length() const;
    void resize(Count length);
    void preallocate(Count length);
    void sync();

    bool is_atomic() const { return is_atomic_; }
    void set_atomic(bool is_atomic);

    Ref<const View> view() const;
    // Calls `make` with the displacement in bytes, which may have been `current_displacement`.
    void set_view(Count displacement, const std::function<Ref<const View>(Count displacement)>& make);

    // In etypes.
    Count position() const;
    void seek(Count offset, Whence whence);
    Count shared_position() const;
    void seek_shared(Count offset, Whence whence);

    // Returns how many of the buffer's packed bytes were moved: fewer at the end of the file.
    Count run(const Access& access);
    UserRequest start(const Access& access);
    // A split collective, of which one may be open.
    void begin(const Access& access);
    Count end(Direction direction, Pointer pointer);

private:
    friend class Operation;

    struct Split {
        Direction direction;
        Pointer pointer;
        Count bytes;
    };

    // file.cpp
    Storage& storage() const;
    void require_random_access() const;
    void require_allowed(Direction direction) const;
    void finish_operations() const;
    void change_length(void (Storage::*change)(Count), Count length);
    Count target_of_seek(Count current, Count offset, Whence whence) const;

    // file_accesses.cpp
    Count claim_position(const Access& access, const View& view, Count bytes);

    unsigned mode_;
    std::string name_, removable_path_;
    std::unique_ptr<Storage> storage_;  // null once closed
    std::unique_ptr<SharedPointer> shared_pointer_;
    std::unique_ptr<Hints> hints_;

    // Both pointers count the bytes that are visible in the view.
    std::atomic<Count> position_{0};
    std::atomic<bool> is_atomic_{false};
    std::atomic<int> operations_{0};  // nonblocking ones under way

    // Collective calls take turns, so these need no lock.
    unsigned exchanges_ = 0;
    std::optional<Split> split_;

    mutable SpinLock view_lock_;
    Ref<const View> view_;
};

}  // namespace methane::io
