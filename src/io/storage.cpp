#include "io/storage.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "base/error.hpp"
#include "base/settings.hpp"

namespace methane::io {
namespace {

ErrorClass class_of(int number) {
    switch (number) {
        case ENOENT: return ErrorClass::no_such_file;
        case EEXIST: return ErrorClass::file_exists;
        case EACCES:
        case EPERM: return ErrorClass::access;
        case EROFS: return ErrorClass::read_only;
        case ENOSPC: return ErrorClass::no_space;
        case EDQUOT: return ErrorClass::quota;
        case ENAMETOOLONG:
        case EISDIR:
        case ENOTDIR:
        case ELOOP: return ErrorClass::bad_file;
        case EBUSY:
        case ETXTBSY: return ErrorClass::file_in_use;
        default: return ErrorClass::io;
    }
}

[[noreturn]] void throw_file_error(std::string_view action, const std::string& path, int number) {
    throw Error(class_of(number), "cannot {} \"{}\": {}", action, path,
                std::generic_category().message(number));
}

template <typename Call>
auto uninterrupted(const Call& call) {
    for (;;) {
        const auto result = call();
        if (result >= 0 || errno != EINTR) return result;
    }
}

int control_lock(int descriptor, int command, short type, Extent extent) {
    struct flock range {};
    range.l_type = type;
    range.l_whence = SEEK_SET;
    range.l_start = extent.start;
    range.l_len = extent.size();
    return uninterrupted([&] { return fcntl(descriptor, command, &range); });
}

unsigned long file_system_of(int descriptor) {
    struct statfs system {};
    return fstatfs(descriptor, &system) == 0 ? system.f_type : 0;
}

// Not Btrfs or F2FS: they need new blocks for each rewrite, so a store could meet a full disk as SIGBUS.
bool is_local_type(unsigned long file_system) {
    constexpr unsigned long local[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, TMPFS_MAGIC, OVERLAYFS_SUPER_MAGIC};
    return std::ranges::count(local, file_system) > 0;
}

Count faults_of_this_thread() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

}  // namespace

std::string path_of(std::string_view name) {
    constexpr std::string_view prefixes[] = {"ufs",   "nfs",   "xfs", "lustre",  "gpfs",  "beegfs",
                                             "pvfs2", "panfs", "ime", "quobyte", "testfs"};
    const std::size_t colon = name.find(':');
    if (colon != std::string_view::npos &&
        std::ranges::count(prefixes, lower_case(name.substr(0, colon))) > 0)
        name.remove_prefix(colon + 1);
    if (name.empty()) throw Error(ErrorClass::bad_file, "the file name is empty");
    return std::string(name);
}

void remove_path(const std::string& path) {
    if (unlink(path.c_str()) != 0) throw_file_error("delete", path, errno);
}

// A file for writing is opened for reading too if that is allowed, as mapping and sieving need it.
Storage::Storage(std::string path, unsigned mode, unsigned permissions) : path_(std::move(path)) {
    const int flags = O_CLOEXEC | O_NOCTTY | (mode & mode::create ? O_CREAT : 0) |
                      (mode & mode::create && mode & mode::exclusive ? O_EXCL : 0);
    const auto open_for = [&](int access) {
        return uninterrupted([&] { return open(path_.c_str(), flags | access, permissions); });
    };
    descriptor_ = open_for(mode & mode::read_only ? O_RDONLY : O_RDWR);
    if (descriptor_ < 0 && errno == EACCES && mode & mode::write_only) {
        descriptor_ = open_for(O_WRONLY);
        is_readable_ = false;
    }
    if (descriptor_ < 0) fail("open", errno);

    struct stat status {};
    if (const bool is_known = fstat(descriptor_, &status) == 0; !is_known || S_ISDIR(status.st_mode)) {
        const int number = is_known ? EISDIR : errno;
        ::close(descriptor_);
        fail("open", number);
    }
    is_regular_ = S_ISREG(status.st_mode);
    const unsigned long file_system = file_system_of(descriptor_);
    is_local_ = is_local_type(file_system) && *settings().file_system == "auto";
    is_in_memory_ = file_system == TMPFS_MAGIC;
    can_lock_ = control_lock(descriptor_, F_OFD_GETLK, F_RDLCK, {0, 1}) == 0;
}

Storage::~Storage() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

void Storage::fail(std::string_view action, int number) const { throw_file_error(action, path_, number); }

Count Storage::read(Count offset, std::span<std::byte> to) const {
    Count done = 0;
    while (done < std::ssize(to)) {
        const Count got =
            uninterrupted([&] { return pread(descriptor_, &to[done], to.size() - done, offset + done); });
        if (got < 0) fail("read", errno);
        if (got == 0) break;
        done += got;
    }
    return done;
}

void Storage::write(Count offset, std::span<const std::byte> from) {
    for (Count done = 0; done < std::ssize(from);) {
        const Count taken = uninterrupted(
            [&] { return pwrite(descriptor_, &from[done], from.size() - done, offset + done); });
        if (taken <= 0) fail("write to", taken == 0 ? ENOSPC : errno);
        is_dirty_.store(true, std::memory_order_relaxed);
        done += taken;
    }
}

// Unlike fstat(), this knows the size of a block device too.
Count Storage::length() const {
    const Count end = lseek(descriptor_, 0, SEEK_END);
    if (end < 0) fail("find the size of", errno);
    return end;
}

void Storage::resize(Count length) {
    if (uninterrupted([&] { return ftruncate(descriptor_, length); }) != 0) fail("resize", errno);
    is_dirty_ = true;
}

void Storage::preallocate(Count length) {
    int number = 0;
    while (length > 0 && (number = posix_fallocate(descriptor_, 0, length)) == EINTR) continue;
    if (number != 0) fail("preallocate", number);
    is_dirty_ = true;
}

bool Storage::try_allocate(Extent extent) const {
    return fallocate(descriptor_, 0, extent.start, extent.size()) == 0;
}

void Storage::sync() {
    if (!is_dirty_.exchange(false) || uninterrupted([&] { return fsync(descriptor_); }) == 0) return;
    if (errno == EINVAL && !is_regular_) return;  // a device with nothing to flush
    is_dirty_ = true;
    fail("flush", errno);
}

// An NFS client trusts its cached pages and size for up to a minute, but not after it has been granted a
// lock. No access reaches this byte, so the lock is in nobody's way.
void Storage::refresh() const {
    constexpr Extent unreachable{Count{1} << 62, (Count{1} << 62) + 1};
    if (is_local_ || !can_lock_ || !is_readable_) return;
    if (control_lock(descriptor_, F_OFD_SETLK, F_RDLCK, unreachable) == 0)
        control_lock(descriptor_, F_OFD_SETLK, F_UNLCK, unreachable);
}

// It does not wait for the disk, but learns of writes that have failed in the background so far.
void Storage::close() {
    int number = 0;
    if (is_dirty_ && sync_file_range(descriptor_, 0, 1, SYNC_FILE_RANGE_WAIT_BEFORE) != 0 &&
        (errno == EIO || errno == ENOSPC || errno == EDQUOT))
        number = errno;
    if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) number = errno;
    if (number != 0) fail("finish writing", number);
}

Storage::Lock::Lock(Storage& storage, Extent extent, Direction direction)
    : storage_(storage), extent_(extent), turn_(storage.lock_holder_) {
    if (control_lock(storage.descriptor_, F_OFD_SETLKW, direction == Direction::read ? F_RDLCK : F_WRLCK,
                     extent) != 0)
        storage.fail("lock", errno);
}

Storage::Lock::~Lock() { control_lock(storage_.descriptor_, F_OFD_SETLK, F_UNLCK, extent_); }

// In tmpfs a read fault makes a page writable too, and its neighbours with it.
Storage::Mapping::Mapping(Storage& storage, Extent extent, Direction direction, Pages pages)
    : advice_(direction == Direction::write && !storage.is_in_memory_ ? MADV_POPULATE_WRITE
                                                                      : MADV_POPULATE_READ) {
    // The kernel can map a huge page with one entry, but only if the mapping holds all of it.
    const bool is_long = extent.size() >= huge_page / 2, writes = direction == Direction::write;
    const Count unit = is_long ? huge_page : getpagesize();
    first_ = extent.start / unit * unit;
    const Count units = (extent.end - first_ + unit - 1) / unit;
    size_ = units * unit;
    pages_ = mmap(nullptr, size_, writes ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED,
                  storage.descriptor_, first_);
    if (pages_ == MAP_FAILED) return;
    if (is_long) madvise(pages_, size_, MADV_HUGEPAGE);
    if (is_long && writes) madvise(pages_, size_, MADV_RANDOM);

    // Ranks start at different pages, or all would wait while one of them prepares each.
    const Count middle =
        is_long ? std::max(extent.start, first_ + storage.rank_ % units * unit) : extent.start;
    if (pages == Pages::only_large && !has_large_pages({middle, extent.end})) return;
    if (!populate({middle, extent.end}) || (middle > extent.start && !populate({extent.start, middle})))
        return;
    data_ = displaced(pages_, extent.start - first_);
    if (writes) storage.is_dirty_ = true;
    if (writes && storage.is_in_memory_)
        futimens(storage.descriptor_, nullptr);  // read faults leave the times
}

bool Storage::Mapping::populate(Extent extent) const {
    const Count start = extent.start / getpagesize() * getpagesize();
    return madvise(displaced(pages_, start - first_), extent.end - start, advice_) == 0;
}

// Whether one fault maps more than the 64 KiB that the kernel gathers from small pages.
bool Storage::Mapping::has_large_pages(Extent extent) const {
    constexpr Count sample = 128 * kibibyte;
    const Count start = (extent.start + sample - 1) / sample * sample, before = faults_of_this_thread();
    return start + sample <= extent.end && populate({start, start + sample}) &&
           faults_of_this_thread() - before <= 1;
}

Storage::Mapping::~Mapping() {
    if (pages_ != MAP_FAILED) munmap(pages_, size_);
}

}  // namespace methane::io
