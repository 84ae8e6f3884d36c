# The functions of namespace api, which every ABI's library shares.
noinst_LTLIBRARIES += libbinding.la
libbinding_la_SOURCES = \
    src/binding/abi.hpp \
    src/binding/arguments.cpp src/binding/arguments.hpp
