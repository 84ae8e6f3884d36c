#!/bin/sh
# A few jobs of the chaos test, after one that shows that it can fail.
run=$(dirname "$0")/run.py
"$run" --corrupt --seed 7 --jobs 1 | grep '^seed 7, rank .* is 0x[0-9a-f]*, not 0x' || exit
jobs=16
"$run" --jobs $jobs && echo "[  PASSED  ] $jobs tests."
