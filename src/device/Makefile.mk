libcore_la_SOURCES += \
    src/device/abandoned.cpp src/device/abandoned.hpp \
    src/device/activities.cpp src/device/activities.hpp src/device/activity.hpp \
    src/device/annex.cpp \
    src/device/answer_forecast.hpp \
    src/device/burst_forecast.hpp \
    src/device/census.cpp src/device/census.hpp \
    src/device/checkpoint.cpp src/device/checkpoint.hpp \
    src/device/connection.cpp src/device/connection.hpp \
    src/device/context.hpp \
    src/device/device.cpp src/device/device.hpp \
    src/device/directory.cpp src/device/directory.hpp \
    src/device/explanation.cpp src/device/explanation.hpp \
    src/device/fetching.cpp \
    src/device/frame.hpp \
    src/device/helper.cpp src/device/helper.hpp \
    src/device/inspection.cpp src/device/inspection.hpp \
    src/device/junction.cpp src/device/junction.hpp \
    src/device/junctions.cpp src/device/junctions.hpp \
    src/device/landing.cpp src/device/landing.hpp \
    src/device/matching.cpp src/device/matching.hpp \
    src/device/meeting.cpp \
    src/device/memory.cpp src/device/memory.hpp \
    src/device/messaging.hpp \
    src/device/netmod_hooks.hpp \
    src/device/network.cpp src/device/network.hpp src/device/network_access.hpp \
    src/device/node.cpp src/device/node.hpp \
    src/device/other_jobs.hpp \
    src/device/packet.hpp \
    src/device/payload_access.cpp src/device/payload_access.hpp \
    src/device/peer.cpp src/device/peer.hpp \
    src/device/process.hpp \
    src/device/process_map.cpp src/device/process_map.hpp \
    src/device/progress.cpp src/device/progress.hpp \
    src/device/protocol.hpp \
    src/device/purpose.hpp \
    src/device/receiving.cpp \
    src/device/request.cpp src/device/request.hpp \
    src/device/sending.cpp \
    src/device/sleep.cpp src/device/sleep.hpp \
    src/device/statistics.cpp src/device/statistics.hpp \
    src/device/team.cpp src/device/team.hpp \
    src/device/team_label.cpp src/device/team_label.hpp \
    src/device/transfer.hpp \
    src/device/type_check.cpp src/device/type_check.hpp \
    src/device/vci.cpp src/device/vci.hpp \
    src/device/watchdog.cpp src/device/watchdog.hpp \
    src/device/way_chooser.cpp src/device/way_chooser.hpp \
    src/device/way_trials.cpp src/device/way_trials.hpp
