#!/bin/sh
# The test hosts, made inside the namespaces that jobs.py has just entered.
#   hosts.sh one COMMAND...   runs it on a host that has only loopback
#   hosts.sh two COMMAND...   runs it on alpha, which has a link to beta
#   hosts.sh beta COMMAND...  is the launcher's remote shell
set -eu
PATH=$PATH:/usr/sbin:/sbin

on_beta() {
    nsenter --target "$BETA" --net --uts --mount --time --wd="$PWD" "$@"
}

make_host() {
    hostname "$1"
    ip link set lo up
    mount -t sysfs sysfs /sys
}

# A time namespace does not shift the CPU's counter, so the tracer is kept from choosing that.
hide_cpu_clock() {
    mount -t tmpfs tmpfs /sys/devices/system/clocksource
}

make_two_hosts() {
    make_host alpha
    hide_cpu_clock
    printf '127.0.0.1 localhost\n192.0.2.1 alpha\n192.0.2.2 beta\n' >"$TMPDIR/hosts"
    mount --bind "$TMPDIR/hosts" /etc/hosts
    mkfifo "$TMPDIR/beta"
    # shellcheck disable=SC2016 # it is for the inner shell
    unshare --net --uts --mount --time --monotonic 5 --fork \
        sh -c 'echo $$ >"$TMPDIR/beta"; exec sleep 600' >/dev/null 2>&1 &
    read -r BETA <"$TMPDIR/beta"
    export BETA
    ip link add wire type veth peer name wire netns "$BETA"
    ip address add 192.0.2.1/24 dev wire
    ip link set wire up
    on_beta "$0" set-up-beta
}

role=$1
shift
case $role in
one)
    mount -t tmpfs tmpfs /dev/shm
    make_host localhost
    "$@"
    ;;
two)
    mount -t tmpfs tmpfs /dev/shm
    make_two_hosts
    "$@"
    ;;
set-up-beta)
    make_host beta
    hide_cpu_clock
    ip address add 192.0.2.2/24 dev wire
    ip link set wire up
    ;;
beta)
    SKEWED_CLOCK=1 on_beta sh -c "$*"
    ;;
esac
