libcore_la_SOURCES += \
    src/datatype/buffer.hpp \
    src/datatype/constructors.hpp \
    src/datatype/datatype.hpp \
    src/datatype/op.hpp \
    src/datatype/pack.hpp \
    src/datatype/type_id.hpp
