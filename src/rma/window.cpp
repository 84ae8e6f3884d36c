// The operations that loads and stores cannot carry out, and the checks that rarely run.
#include "rma/window.hpp"

#include "rma/messenger.hpp"
#include "rma/native.hpp"

namespace methane::rma {

void close_leftover_windows() { Native::close_all(); }

void Window::throw_bad_rank(int rank) const {
    throw Error(ErrorClass::rank, "rank {} is not in the window, whose ranks are 0 to {}", rank, size_ - 1);
}

void Window::check_range(int rank, Count displacement, Count count, const Datatype& type) const {
    if (count == 0 || type.size() == 0) return;
    using Wide = __int128_t;
    const Target& to = targets_[rank];
    const Wide origin = Wide{displacement} * to.unit, reach = Wide{count - 1} * type.extent();
    const Wide start = origin + type.true_lower_bound() + std::min<Wide>(reach, 0);
    const Wide end = origin + type.true_upper_bound() + std::max<Wide>(reach, 0);
    if (start >= 0 && end <= to.size && origin == static_cast<Count>(origin)) return;
    if (flavor_ == Flavor::dynamic)
        throw Error(ErrorClass::rma_range, "bytes {} to {} are not addresses of rank {}", start, end - 1,
                    rank);
    throw Error(ErrorClass::rma_range,
                "displacement {} reaches bytes {} to {} of rank {}'s part of the window, which has {} bytes",
                displacement, start, end - 1, rank, to.size);
}

void Window::attach(void* base, Count size) { exposure_->add(reinterpret_cast<Count>(base), size); }

void Window::detach(const void* base) { exposure_->remove(reinterpret_cast<Count>(base)); }

bool Window::is_for_netmod(const ConstBuffer& origin, const Place& place) const {
    return native_ && !targets_[place.rank].control && origin.is_contiguous() && place.is_contiguous();
}

void Window::put_remotely(ConstBuffer data, Place place, device::RequestPtr* request) {
    if (data.bytes() == 0) return;
    if (is_for_netmod(data, place)) return native_->put(data, place, request);
    if (messenger_->put(data, place) && request) *request = messenger_->watch(place.rank);
}

void Window::get_remotely(Buffer buffer, Place place, device::RequestPtr* request) {
    if (place.bytes() == 0) return;
    if (is_for_netmod(buffer, place)) return native_->get(buffer, place, request);
    if (messenger_->get(buffer, place) && request) *request = messenger_->watch(place.rank);
}

void Window::update_remotely(Update update, Place place, device::RequestPtr* request) {
    if (place.bytes() == 0) return;
    const Target& at = targets_[place.rank];
    if (uses_native_atomics_ && native_->try_update(update, place, at.address)) return;
    if (at.is_mapped) return update_mapped(update, place);
    if (messenger_->update(update, place) && request) *request = messenger_->watch(place.rank);
}

}  // namespace methane::rma
