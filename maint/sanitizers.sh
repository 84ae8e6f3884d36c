# What maint/check-threads and maint/check-memory share.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# configure_sanitized FLAGS RUNTIMES [CONFIGURE_ARGUMENT...]
# Libtool links libraries with -nostdlib, which leaves out the sanitizers' runtimes, so they are named.
configure_sanitized() {
    install_missing "${build_packages[@]}" "${test_packages[@]}"
    configure_build CXXFLAGS="-g1 $1" LIBS="$2" "${@:3}"
}

# Builds these tests and only what they need, and runs them as `make check` does.
run_tests() {
    announce "Building"
    make -s -C "$build" -j"$jobs" "$@"
    announce "Testing, on RANKS=\"$RANKS\" and PATHS=\"$PATHS\""
    make -s -C "$build" -j"$jobs" check-TESTS VERBOSE=1 TESTS="$*" \
        check_PROGRAMS= check_LIBRARIES= check_LTLIBRARIES= check_DATA=
}
