#!/bin/bash
# Makes a cluster of two hosts inside the guest: cluster.sh alpha COMMAND... then runs COMMAND.
#
# alpha has the NFS server and Slurm's controller. beta has a name, a network and mounts of its own,
# so that it is another NFS client, with its own caches, locks and delegations. Both are Slurm nodes,
# and have the export at /nfs/3 and /nfs/4.2, mounted with that version and the default options.
set -Eeu
trap 'echo "$(hostname): failed: $BASH_COMMAND"; tail /var/log/*; dmesg | tail; exit 125' ERR
export PATH=/usr/bin:/usr/sbin:/bin TMPDIR=/var/tmp

configure() {
    mkdir -p /dev/pts /dev/shm /run /var/{lib/nfs,spool,tmp,log} /export /nfs/{3,4.2} /etc/slurm
    ln -s /run /var/run
    ln -s /proc/self/fd /dev/fd
    mount -t devpts devpts /dev/pts
    printf '%s:x:%d:0::/:/bin/bash\n' root 0 _rpc 100 statd 101 nobody 65534 >/etc/passwd
    echo root:x:0: >/etc/group
    printf '127.0.0.1 localhost\n192.0.2.1 alpha\n192.0.2.2 beta\n' >/etc/hosts
    (umask 077 && head -c 128 /dev/urandom >/etc/munge/munge.key)
    cp "$(dirname "$0")/slurm.conf" /etc/slurm
    echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
    echo '/export 192.0.2.0/24(rw,fsid=0,no_root_squash,no_subtree_check)' >/etc/exports
}

# start_host NAME ADDRESS
start_host() {
    hostname "$1"
    for folder in /run /var/lib/nfs /var/spool /var/tmp /dev/shm /sys/fs/cgroup; do
        mount -t tmpfs -o mode=755 tmpfs $folder
    done
    mkdir -p /run/{munge,rpcbind} /var/lib/nfs/{sm,sm.bak} /var/spool/slurmd /sys/fs/cgroup/freezer
    mount -t cgroup -o freezer freezer /sys/fs/cgroup/freezer
    ip link set lo up
    ip address add "$2/24" dev "$1"
    ip link set "$1" up
    rpcbind
    rpc.statd --no-notify
    munged --force --log-file="/var/log/munged-$1" --seed-file=/run/munge/seed
}

serve_nfs() {
    # NFS 4 cannot reach an export through the initial root file system, so the export is its root.
    mount -t tmpfs tmpfs /export
    mkdir /export/{3,4.2}
    mount -t nfsd nfsd /proc/fs/nfsd
    touch /var/lib/nfs/{etab,rmtab}
    exportfs -a
    rpc.mountd
    rpc.nfsd --grace-time 10 4
    # No client has locks to reclaim.
    echo Y >/proc/fs/nfsd/v4_end_grace
    echo Y >/proc/fs/lockd/nlm_end_grace
}

join_cluster() {
    mount -t nfs -o vers=3 alpha:/export/3 /nfs/3
    mount -t nfs -o vers=4.2 alpha:/4.2 /nfs/4.2
    slurmd
}

case $1 in
alpha)
    configure
    ip link add alpha type veth peer name beta
    start_host alpha 192.0.2.1
    serve_nfs
    slurmctld
    ip netns add beta
    ip link set beta netns beta
    ip netns exec beta unshare --uts "$0" beta
    join_cluster
    exec "${@:2}"
    ;;
beta)
    start_host beta 192.0.2.2
    join_cluster
    ;;
esac
