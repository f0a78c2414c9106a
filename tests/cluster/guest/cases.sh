#!/bin/bash
# What test_guest.py runs on the guest's first host: cases.sh BUILD [PATTERN].
#
# Each case works in a folder of its own on NFS, with the base `t`. Each run names its phase after
# itself, so that a trace shows whose calls it holds. A step leaves STEP.status and STEP.out in
# ./CASE/, and in STEP/ the case's folder as the server then has it.
# shellcheck disable=SC2016,SC2317 # commands are for other shells, and cases are called by name
set -u
export PATH=$1:$1/tests/cluster/guest:$PATH PPAMLTRACER_EVENTS=none
readonly PATTERN=${2:-.} RESULTS=$PWD
# The hosts have a network between them, and no memory in common.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,self OMPI_MCA_mpi_yield_when_idle=1

# Programs take turns by signs: files in a folder that both hosts see, and that is not on NFS.
sign() {
    touch "$SIGNS/$1"
}

await() {
    local deadline=$((SECONDS + 120))
    until [ -e "$SIGNS/$1" ]; do
        ((SECONDS < deadline)) || return 1
        sleep 0.2
    done
}

# Each of these is one rank of a job of two, and takes the name of its phase.
overlapping_rank() {
    if ((SLURM_PROCID == 0)); then
        traced t "$1" "sign $1-alpha; await $1-beta"
    else
        await "$1-alpha" && traced t "$1" "sign $1-beta"
    fi
}

successive_rank() {
    ((SLURM_PROCID == 0)) || await "$1-alpha"
    traced t "$1" && sign "$1-alpha"
}

killed_rank() {
    traced t "$1" "sign $1-$SLURM_PROCID; await $1-0; await $1-1; kill -KILL \$PPID"
}
export -f sign await overlapping_rank successive_rank killed_rank

# step NAME COMMAND...
step() {
    local result=$RESULTS/$CASE/$1
    timeout -k 10 180 "${@:2}" >"$result.out" 2>&1
    echo $? >"$result.status"
    cp -r "/export/$VERSION/$CASE" "$result"
}

# The second run moves a trace aside, and the third must delete one.
reruns() {
    local run
    for run in run1 run2 run3; do
        step $run "$@" $run
    done
}

case_overlapping() {
    reruns srun -N2 bash -c 'overlapping_rank "$0"'
}

case_successive() {
    reruns srun -N2 bash -c 'successive_rank "$0"'
}

case_simultaneous() {
    reruns srun -N2 -n4 traced t
}

case_record() {
    reruns ppaml-trace record -o t -- srun -N2 -n4 traced t
}

case_mpi() {
    reruns srun -N2 --mpi=pmix traced-mpi t
}

case_serial() {
    reruns traced t
}

case_killed() {
    step job srun -N2 bash -c 'killed_rank job'
    step recover ppaml-trace recover t
}

case_live() {
    traced t live 'sign open; await close' &
    await open
    step recover-here ppaml-trace recover t
    step recover-there srun -w beta ppaml-trace recover t
    step run-here traced t here
    step run-there srun -w beta traced t there
    sign close
    wait $!
    step end test $? = 0
}

case_dead() {
    step dead traced t dead 'kill -KILL $PPID'
    step next traced t next
    step recover srun -w beta ppaml-trace recover t.old
}

case_dead-elsewhere() {
    step dead srun -w beta traced t dead 'kill -KILL $PPID'
    step next traced t next
    step recover ppaml-trace recover t
}

# in_terminal NAME COMMAND
in_terminal() {
    step "$1" script --quiet --return --command "$2" /dev/null
}

# in_shell NAME COMMANDS: as if typed into the shell of `srun --pty bash`. Each task starts a shell,
# but only the first has a terminal, and so reads the file.
in_shell() {
    echo "$2; exit" >"$SIGNS/typed"
    in_terminal "$1" 'srun -N2 -n4 --pty bash --rcfile "$SIGNS/typed"'
}

case_pty-serial() {
    in_shell runs 'traced t first && traced t second'
}

case_pty-srun() {
    in_shell job 'srun --overlap traced t job'
}

case_pty-mpirun() {
    in_shell job 'mpirun --allow-run-as-root --oversubscribe -H alpha:2 -n 2 traced t job'
}

case_pty-job() {
    in_terminal job 'srun -N2 -n4 --pty traced t job'
}

# run_case NAME NFS_VERSION
run_case() {
    CASE=$1-$2 VERSION=$2
    [[ $CASE =~ $PATTERN ]] || return 0
    export SIGNS=/signs/$CASE
    mkdir -p "$RESULTS/$CASE" "$SIGNS" "/nfs/$VERSION/$CASE"
    cd "/nfs/$VERSION/$CASE" && "case_$1"
    echo "$CASE ended at $SECONDS s"
}

echo "Linux $(uname -r), $(srun --version)"
for version in 3 4.2; do
    for name in serial overlapping successive simultaneous record mpi killed live dead dead-elsewhere; do
        run_case $name $version
    done
done
for name in pty-serial pty-srun pty-mpirun pty-job; do
    run_case $name 4.2
done
