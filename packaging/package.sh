#!/usr/bin/env bash
# Makes a relocatable tarball and a .deb of a build.
set -euo pipefail
umask 022

build=$(realpath "${1:?usage: package.sh BUILD-FOLDER OUTPUT-FOLDER}")
mkdir -p "${2:?usage: package.sh BUILD-FOLDER OUTPUT-FOLDER}"
output=$(realpath "$2")
here=$(dirname "$(realpath "$0")")
version=$("$build/bin/heddle" --version)
version=${version#heddle }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

name=heddle-$version-linux-x86_64
cmake --install "$build" --prefix "$scratch/$name" >/dev/null
chmod -R go=rX "$name"
tar --create --gzip --sort=name --owner=0 --group=0 --file "$output/$name.tar.gz" "$name"
echo "$output/$name.tar.gz"

# The installation stays whole, in a folder that no loader or compiler searches. So its libcuda.so.1,
# its Vulkan driver and its nvcc are found only through `heddle run` and `heddle env`.
root=debian/heddle
home=/usr/lib/heddle
mkdir -p $root/DEBIAN $root/usr/lib $root/etc/OpenCL/vendors
mv "$name" $root$home

expose() {
  mkdir -p "$(dirname "$root/usr/$2")"
  ln --symbolic --relative "$root$home/$1" "$root/usr/$2"
}
expose bin/heddle bin/heddle
expose share/man/man1/heddle.1 share/man/man1/heddle.1
expose share/bash-completion/completions/heddle share/bash-completion/completions/heddle
expose share/zsh/site-functions/_heddle share/zsh/vendor-completions/_heddle
expose share/cmake/heddle share/cmake/heddle
expose share/doc/heddle share/doc/heddle
ln --symbolic --relative $root$home/lib/heddle/licences $root$home/share/doc/heddle/licences
# Not a conffile, which would outlive the driver that it names.
echo $home/lib/libheddle-opencl.so >$root/etc/OpenCL/vendors/heddle.icd

# Only programs that link OpenGL themselves load Cg's library for it.
needs_opengl=$root$home/lib/libheddle-cggl.so.1
mapfile -t binaries < <(find $root -type f \( -executable -o -name '*.so*' \) ! -path $needs_opengl \
  -exec file --no-pad --separator '' {} + | awk '$2 == "ELF" { print $1 }')
touch debian/control # dpkg-shlibdeps wants one.
# It warns of Heddle's private libraries, whose names have no version.
libraries=$(dpkg-shlibdeps -O --warnings=0 -l$root$home/lib "${binaries[@]}" \
  -dRecommends $needs_opengl 2> >(grep -v "warning: .* library name 'libheddle" >&2))

control=$(<"$here/control.in")
control=${control/@VERSION@/"$version"}
control=${control/@MAINTAINER@/"${DEBFULLNAME:-Heddle} <${DEBEMAIL:-root@localhost}>"}
control=${control/@SIZE@/"$(du --summarize --apparent-size -k $root | cut -f1)"}
while IFS='=' read -r variable value; do
  control=${control/"\${$variable}"/"$value"}
done <<<"$libraries"
echo "$control" >$root/DEBIAN/control
(cd $root && find etc usr -type f -print0 | sort -z | xargs -0 md5sum) >$root/DEBIAN/md5sums

dpkg-deb --root-owner-group -Zzstd --build $root "$output/heddle_${version}_amd64.deb" >/dev/null
echo "$output/heddle_${version}_amd64.deb"
