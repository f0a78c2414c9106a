#!/bin/bash
# usage: run-in-cluster-guest.sh PROGRAM [ARGUMENT...]
#
# Runs a program as root on the first host of an emulated cluster, which cluster.sh sets up. The
# guest has no network. It sees this machine's /usr and the folders $PPAML_SOURCE and $PPAML_BUILD,
# and can write only to the current folder. The servers are unpacked for it, and never installed.
# Needs Debian on x86-64 with qemu-system-x86 and cpio. Settings: CLUSTER_CACHE, CLUSTER_TIMEOUT.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/support/guest.sh
. "$here/../../support/guest.sh"
[ $# -ge 1 ] || die "usage: ${0##*/} PROGRAM [ARGUMENT...]"

servers=(nfs-kernel-server nfs-common rpcbind libtirpc-common
    slurmctld slurmd slurm-client munge iproute2 netbase)
modules="virtio_ring virtio virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci netfs fscache \
9pnet 9pnet_virtio 9p overlay veth sunrpc grace lockd nfs_acl auth_rpcgss nfsd dns_resolver nfs \
nfsv3 nfsv4"

# Unpacks the servers, and those of their dependencies that this machine lacks.
# shellcheck disable=SC2317 # use_cache calls it
unpack_servers() {
    local folder package program
    fetch_kernel amd64 linux-image-amd64 "$modules"
    cp /var/lib/dpkg/status status
    mkdir -p archives/partial
    private_apt amd64 apt-get install --download-only --reinstall --no-install-recommends --yes \
        -o Dir::Cache::Archives="$PWD/archives" -o Debug::NoLocking=true "${servers[@]}"
    for folder in bin sbin lib; do
        mkdir -p "$cache/servers/usr/$folder"
        ln -s "usr/$folder" "$cache/servers/$folder"
    done
    for package in archives/*.deb; do
        dpkg --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$cache/servers"
    done
    # An install would make these links as alternatives.
    for program in "$cache"/servers/usr/sbin/*-wlm; do
        ln -s "${program##*/}" "${program%-wlm}"
    done
}
use_cache "${CLUSTER_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cluster-guest}" \
    "${servers[*]} $modules" unpack_servers

new_guest virtio-9p-pci "$modules"
share /usr /.usr ro,cache=loose
share "$cache/servers" /.servers ro,cache=loose
share /etc/alternatives /etc/alternatives ro,cache=loose
share "$PPAML_SOURCE" "$PPAML_SOURCE" ro,cache=loose
share "$PPAML_BUILD" "$PPAML_BUILD" ro,cache=loose
share "$(pwd -P)" "$(pwd -P)" rw
in_guest <<'END'
mount -t overlay -o lowerdir=/.servers/usr:/.usr usr /usr
cp -r /.servers/etc/* /etc
ln -s usr/lib usr/lib64 usr/sbin /
ln -sf /usr/bin/bash /bin/bash; ln -sf /usr/bin/bash /bin/sh
END
run_guest "${CLUSTER_TIMEOUT:-1500}" ttyS0 "$(quote "$here/cluster.sh" alpha "$@")" \
    qemu-system-x86_64 -smp 1 -m 1536
