libcore_la_SOURCES += \
    src/coll/schedules/butterfly.cpp src/coll/schedules/butterfly.hpp \
    src/coll/schedules/negabinary.hpp \
    src/coll/schedules/ranks.hpp \
    src/coll/schedules/shifts.hpp \
    src/coll/schedules/timetable.cpp src/coll/schedules/timetable.hpp \
    src/coll/schedules/tree.cpp src/coll/schedules/tree.hpp
