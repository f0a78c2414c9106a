#!/bin/sh
# Usage: build-and-run.sh BINDIR LIBDIR
# Builds consumer.c against an install in each way that is offered, and checks its trace.
# shellcheck disable=SC2086 # compilers and their flags are several words
set -eu
bindir=$1
libdir=$2
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset MAKEFLAGS MFLAGS MAKELEVEL
export PKG_CONFIG_PATH="$libdir/pkgconfig"

with_pkg_config() {
    case $1 in
    shared) flags="$(pkg-config --cflags --libs ppamltracer) -Wl,-rpath,$libdir" ;;
    static) flags="$(pkg-config --cflags --libs --static ppamltracer) -static" ;;
    esac
    ${CC:-cc} -std=c99 -o consumer "$here/consumer.c" $flags
}

with_cmake() {
    rm -rf build
    cmake -S "$here" -B build -DCMAKE_PREFIX_PATH="$libdir/cmake" \
        -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$work" \
        -Dppamltracer_USE_STATIC_LIBS="$([ "$1" = static ] && echo ON || echo OFF)" >/dev/null
    cmake --build build >/dev/null
}

linkage() {
    if readelf --dynamic consumer | grep -q 'NEEDED.*libppamltracer\.so\.0'; then
        echo shared
    else
        echo static
    fi
}

# try TOOL shared|static
try() {
    if ! command -v "$1" >/dev/null; then
        echo "SKIP: $1, $2 (needs $1)"
        return
    fi
    rm -rf consumer trace
    "with_$(echo "$1" | tr - _)" "$2"
    ./consumer trace
    "$bindir/ppaml-trace" report trace --format csv >report.csv 2>&1
    if [ "$(linkage)" != "$2" ] || ! grep -q '^fib,177,' report.csv; then
        echo "FAIL: $1, $2 (it is $(linkage))"
        cat report.csv
        exit 1
    fi
    echo "PASS: $1, $2"
}

ls "$libdir"/libppamltracer.* >/dev/null
for tool in pkg-config cmake; do
    [ ! -e "$libdir/libppamltracer.so" ] || try "$tool" shared
    [ ! -e "$libdir/libppamltracer.a" ] || try "$tool" static
done
