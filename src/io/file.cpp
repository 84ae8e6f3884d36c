#include "io/file.hpp"

namespace methane::io {

Comm& File::null() {
    static Comm& stand_in = []() -> Comm& {
        Comm& made = permanent(new Comm(&Comm::self()));
        made.set_error_handler(ErrorHandler::errors_return());
        return made;
    }();
    return stand_in;
}

}  // namespace methane::io
