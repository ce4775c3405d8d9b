#!/bin/sh
# Runs a command on the first of two machines, 192.0.2.1 and 192.0.2.2. They are network namespaces
# with names of their own, joined by a cable and to nothing else. mpirun reaches the second through
# this script, as it would through ssh.
set -eu

case $1 in
192.0.2.2)
  shift
  exec nsenter --net=/run/netns/second unshare --uts sh -c "hostname second && $*"
  ;;
--inside)
  shift
  mount -t tmpfs none /run
  hostname first
  ip netns add second
  ip link add cable type veth peer name cable netns second
  ip address add 192.0.2.1/24 dev cable
  ip -n second address add 192.0.2.2/24 dev cable
  for interface in lo cable; do
    ip link set $interface up
    ip -n second link set $interface up
  done
  # A cable takes a moment to carry anything.
  until ip link show cable | grep -q 'state UP' && ip -n second link show cable | grep -q 'state UP'; do
    sleep 0.1
  done
  OMPI_MCA_plm_rsh_agent=$0 exec "$@"
  ;;
*)
  PATH=$PATH:/usr/sbin:/sbin exec unshare --map-root-user --net --mount --uts "$0" --inside "$@"
  ;;
esac
