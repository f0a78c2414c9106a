#!/bin/sh
# What test_guest.py runs inside the guest, from the arm64 build folder: in-guest.sh pmu|no-pmu.
# Each case leaves NAME.out, NAME.err, NAME.status and its trace, if any, in results/.
programs=tests/counters
mkdir -p /tmp/results && chmod 777 /tmp/results

run() {
    name=$1 events=$2
    shift 2
    PPAMLTRACER_EVENTS=$events "$@" >"/tmp/results/$name.out" 2>"/tmp/results/$name.err"
    echo $? >"/tmp/results/$name.status"
}

trace() {
    run "$1" "$2" $programs/traced "$3" "/tmp/results/$1" ${4:+"$4"}
}

if [ "$1" = no-pmu ]; then
    trace no-pmu cycles,instructions threads
    trace no-pmu-auto auto faults
else
    run names auto env CK_FORK=no $programs/test_names
    run events auto ./ppaml-trace events --format json
    run self-test auto ./ppaml-trace events --self-test --format json
    run modes auto $programs/counted set instructions:u,instructions:k,instructions:uk 100000
    run multiplexed auto $programs/counted set "$(yes instructions | head -n 10 | tr '\n' ,)" 50000000
    run ipc auto $programs/counted ipc
    run together instructions $programs/counted together /tmp/results/together
    trace threads auto threads nobody
    trace too-many INST_RETIRED,r8,r08,r008,r0008,r00008,r000008,instructions,cycles threads
    trace kernel-refused instructions:k,instructions threads nobody
    trace mrs auto wrap
    echo 0 >/proc/sys/kernel/perf_user_access
    trace read auto wrap
    echo 3 >/proc/sys/kernel/perf_event_paranoid
    trace paranoid auto threads nobody
fi
cp -r /tmp/results/* results/
