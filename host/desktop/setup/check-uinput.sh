#!/bin/bash
# Boots Debian's kernel under emulation, with PROGRAM as its first process, to try uinput for real.
# Usage: check-uinput.sh PROGRAM CACHE_FOLDER
set -euo pipefail

program=$(realpath "$1")
mkdir -p "$2"
cd "$2"

if [ ! -d kernel ]; then
    package=$(apt-cache depends linux-image-amd64 | sed -n 's/^ *Depends: //p')
    apt-get download "$package"
    mkdir -p unpacking
    dpkg-deb --fsys-tarfile "$package"_*.deb |
        tar -x -C unpacking --wildcards '*/vmlinuz-*' '*/evdev.ko*' '*/uinput.ko*'
    find unpacking -name '*.xz' -exec unxz {} +
    mv unpacking kernel
    rm "$package"_*.deb
fi

rm -rf root
mkdir -p root/dev root/sys
cp "$program" root/init
ldd "$program" | grep -o '/[^ ]*' | xargs cp --parents -L -t root
find kernel -name '*.ko' -exec cp -t root {} +
(cd root && find . | cpio --quiet --create --format=newc) >initrd

# The kernel panics when its first process ends, and that stops the machine.
timeout 300 qemu-system-x86_64 -accel tcg -m 384 -nodefaults -nic none -display none -no-reboot \
    -serial file:console -kernel kernel/boot/vmlinuz-* -initrd initrd \
    -append 'console=ttyS0 quiet panic=-1'
grep 'uinput works' console || {
    cat console
    exit 1
}
