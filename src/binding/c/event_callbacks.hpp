// The codecs of MPI_T's callbacks.
#pragma once

#include "binding/c/glue/cb_safety.hpp"

namespace methane::c {

inline MPI_T_cb_safety safety_value(api::CallbackSafety safety) {
    return static_cast<MPI_T_cb_safety>(CbSafetyCodec::out(safety));
}

struct EventFunction {
    static api::EventFunction in(MPI_T_event_cb_function* function) {
        if (!function) return {};
        return [function](void* event, void* registration, api::CallbackSafety safety, void* user_data) {
            function(static_cast<MPI_T_event_instance>(event),
                     static_cast<MPI_T_event_registration>(registration), safety_value(safety), user_data);
        };
    }
};

struct EventFreeFunction {
    static api::EventFreeFunction in(MPI_T_event_free_cb_function* function) {
        if (!function) return {};
        return [function](void* registration, api::CallbackSafety safety, void* user_data) {
            function(static_cast<MPI_T_event_registration>(registration), safety_value(safety), user_data);
        };
    }
};

struct EventsDroppedFunction {
    static api::EventsDroppedFunction in(MPI_T_event_dropped_cb_function* function) {
        if (!function) return {};
        return [function](Count count, void* registration, int source, api::CallbackSafety safety,
                          void* user_data) {
            function(count, static_cast<MPI_T_event_registration>(registration), source, safety_value(safety),
                     user_data);
        };
    }
};

}  // namespace methane::c
