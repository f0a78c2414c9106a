#!/bin/sh
# Runs one Python test file for Automake. It counts as skipped if any of its tests was.
if [ "$TEST_PYTHON" = no ]; then
    echo "SKIPPED: needs Python with pytest and otf2 (Debian: python3-pytest python3-otf2)"
    exit 77
fi
work=$(mktemp -d) || exit 99
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
# deadline.py ends a test that hangs; timeout is for a hang that Python cannot interrupt.
timeout --foreground --verbose --signal=KILL 1h \
    "$TEST_PYTHON" -m pytest -q -rs --durations=5 -p deadline -p no:cacheprovider \
    --basetemp="$work/tmp" --junitxml="$work/results.xml" "$@"
status=$?
# pytest gives 5 if no test ran, as when a file is skipped as a whole.
[ "$status" -eq 0 ] || [ "$status" -eq 5 ] || exit 1
if grep -q '<skipped' "$work/results.xml"; then
    exit 77
fi
exit "$status"
