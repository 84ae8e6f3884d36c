#pragma once

#include <string>

#include "mpi/attributes.hpp"
#include "mpi/error_handler.hpp"
#include "mpi/info.hpp"
#include "rma/window.hpp"

namespace methane {

// A window, with all that MPI hangs on it.
class Window : public RefCounted, public rma::Window {
public:
    // The predefined attributes, in the C types whose addresses users get. The binding fills them in.
    struct Description {
        std::intptr_t size;
        int unit, flavor, model;
    };

    // Collective over `parent`. The hints complete the setup.
    Window(device::Team& parent, const rma::Setup& setup, const Info* hints);

    std::string given_name() const;
    void set_name(std::string_view name);

    Ref<ErrorHandler> error_handler() const;
    void set_error_handler(ErrorHandler& handler);
    // Runs the error handler. Returns the code for the failed call to return, if it returns.
    int raise(const Failure& failure) const { return error_handler()->invoke(*this, failure); }

    // The hints in force. Keys that Methane does not know are not kept.
    std::vector<Info::Entry> hints() const;
    // Ignores those that count only when a window is made.
    void add_hints(const Info* hints) { keep_hints(hints, false); }

    Attributes& attributes() { return attributes_; }

    Description description{};

private:
    void keep_hints(const Info* hints, bool is_new);

    Attributes attributes_;
    Info hints_;

    mutable SpinLock lock_;  // for the members below
    Ref<ErrorHandler> error_handler_ = &ErrorHandler::errors_are_fatal();
    std::string name_;
};

}  // namespace methane
