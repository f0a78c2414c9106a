#!/bin/sh
echo "SKIPPED: the unit tests need Check (Debian: check); install it and run configure again"
exit 77
