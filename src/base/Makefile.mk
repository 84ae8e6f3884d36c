libcore_la_SOURCES += \
    src/base/biased_lock.cpp src/base/biased_lock.hpp \
    src/base/block_pool.hpp \
    src/base/bytes.hpp \
    src/base/checking.hpp \
    src/base/clock.hpp \
    src/base/collective_settings.hpp \
    src/base/concurrency.hpp \
    src/base/constants.hpp \
    src/base/copy.cpp src/base/copy.hpp \
    src/base/cpu.hpp \
    src/base/descriptor.cpp src/base/descriptor.hpp \
    src/base/error.cpp src/base/error.hpp \
    src/base/events.cpp src/base/events.hpp \
    src/base/fields.cpp src/base/fields.hpp \
    src/base/host.hpp \
    src/base/intrusive_list.hpp \
    src/base/label.hpp \
    src/base/log.cpp src/base/log.hpp \
    src/base/plugins.cpp src/base/plugins.hpp \
    src/base/random.hpp \
    src/base/pool.cpp src/base/pool.hpp \
    src/base/ref.hpp \
    src/base/setting.cpp src/base/setting.hpp \
    src/base/settings.cpp src/base/settings.hpp \
    src/base/signals_blocked.hpp \
    src/base/socket_peer.cpp src/base/socket_peer.hpp \
    src/base/spare_memory.cpp src/base/spare_memory.hpp \
    src/base/spread_count.cpp src/base/spread_count.hpp \
    src/base/task_status.cpp src/base/task_status.hpp \
    src/base/text.cpp src/base/text.hpp \
    src/base/topology.cpp src/base/topology.hpp
