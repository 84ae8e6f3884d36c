#!/bin/sh
# Writes ./configure. A release tarball already has it.
set -e
cd "$(dirname "$0")"
mkdir -p m4
exec autoreconf --install
