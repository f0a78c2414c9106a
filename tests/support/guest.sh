# shellcheck shell=bash
# What the scripts that run a program in a QEMU guest have in common. They exit with the program's
# status, with 124 if it timed out, and with 125 if the guest could not be run.
set -Eeuo pipefail
trap 'exit 125' ERR

die() {
    echo "${0##*/}: $*" >&2
    exit 125
}

# quote WORD...: the words as the guest's shell must read them.
quote() {
    local word
    for word; do printf "'%s' " "${word//\'/\'\\\'\'}"; done
}

# use_cache FOLDER KEY FILL: sets $cache to KEY's folder in FOLDER. The first time, the function
# FILL fills it, from a scratch folder inside it.
use_cache() {
    cache=$(realpath -m "$1")/$(cksum <<<"$2" | cut -d' ' -f1)
    mkdir -p "$1"
    (
        flock 9
        [ ! -e "$cache/ready" ] || exit 0
        rm -rf "$cache"
        mkdir -p "$cache"/{tmp/lists/partial,initrd/bin}
        cd "$cache/tmp"
        touch status
        "$3" >&2
        rm -rf "$cache/tmp"
        touch "$cache/ready"
    ) 9>"$1/lock"
}

# private_apt ARCHITECTURE PROGRAM ARGUMENT...: apt-get or apt-cache with its state in the scratch
# folder, so that the system's own is not changed. The file `status` says what counts as installed.
private_apt() {
    "$2" -q -o APT::Architecture="$1" -o APT::Architectures="$1" -o APT::Sandbox::User="$(id -un)" \
        -o Dir::Cache="$PWD" -o Dir::State::Lists="$PWD/lists" \
        -o Dir::State::status="$PWD/status" "${@:3}"
}

# fetch_kernel ARCHITECTURE PACKAGE MODULES: puts the kernel, busybox and the modules in the cache.
fetch_kernel() {
    local image module
    private_apt "$1" apt-get update
    image=$(private_apt "$1" apt-cache depends "$2" | awk '/Depends: linux-image/ {print $2}')
    private_apt "$1" apt-get download "$image" busybox-static
    dpkg -x "$image"_*.deb kernel
    dpkg -x busybox-static_*.deb kernel
    cp kernel/boot/vmlinuz-* "$cache/vmlinuz"
    find kernel -type f -name busybox -perm -u+x -exec cp {} "$cache/initrd/bin" \;
    for module in $3; do
        find kernel -name "$module.ko*" -exec cp {} "$cache/initrd/$module.ko" \;
    done
}

# new_guest DEVICE MODULES: begins the guest's init script, which loads MODULES in their order.
# DEVICE is QEMU's name for a 9p device on this machine type.
new_guest() {
    job=$(mktemp -d)
    trap 'rm -rf "$job"' EXIT
    share_device=$1 shares=()
    cp -r "$cache/initrd" "$job/root"
    mkdir "$job/out"
    in_guest <<END
#!/bin/busybox sh
/bin/busybox --install -s /bin; export PATH=/bin
mkdir -p /proc /sys /dev /usr; mkdir -m 1777 /tmp
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
for module in $2; do [ ! -e /\$module.ko ] || insmod /\$module.ko; done
END
    share "$job/out" /.out rw
}

# Adds its input to the init script.
in_guest() {
    cat >>"$job/root/init"
}

# share FOLDER PLACE ro|rw[,OPTION...]: mounts FOLDER at PLACE in the guest.
share() {
    local tag=share${#shares[@]} readonly=on
    [ "$1" != / ] || die "will not share / with the guest"
    [[ $3 != rw* ]] || readonly=off
    shares+=(-fsdev "local,id=$tag,path=${1//,/,,},security_model=none,readonly=$readonly"
        -device "$share_device,fsdev=$tag,mount_tag=$tag")
    in_guest <<END
mkdir -p $(quote "$2")
mount -t 9p -o trans=virtio,msize=262144,$3 $tag $(quote "$2") || poweroff -f
END
}

# run_guest SECONDS CONSOLE COMMAND QEMU...: boots, runs the quoted COMMAND in the current folder,
# passes its output on, and exits.
run_guest() {
    local status=0
    in_guest <<END
cd $(quote "$(pwd -P)")
$3 </dev/null >/.out/stdout 2>/.out/stderr
echo \$? >/.out/status; poweroff -f
END
    chmod +x "$job/root/init"
    (cd "$job/root" && find . | cpio --quiet -o -H newc -R 0:0) >"$job/initrd"
    timeout --foreground -k 5 "$1" "${@:4}" -accel tcg -nic none -display none -monitor none \
        -serial "file:$job/console" -no-reboot -kernel "$cache/vmlinuz" -initrd "$job/initrd" \
        -append "console=$2 quiet panic=-1 nokaslr cryptomgr.notests" "${shares[@]}" \
        </dev/null || status=$?
    if [ -e "$job/out/stdout" ]; then
        cat "$job/out/stdout"
        cat "$job/out/stderr" >&2
    fi
    [ ! -s "$job/out/status" ] || exit "$(cat "$job/out/status")"
    tail -n 20 "$job/console" >&2 || true
    [ $status = 124 ] || die "the guest gave no exit status"
    echo "${0##*/}: timed out" >&2
    exit 124
}
