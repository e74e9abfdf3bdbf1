#!/bin/sh
# Sets Debian or Ubuntu up for the gnome-screenshot and uinput mechanism, or undoes that.
set -eu

rule=/etc/udev/rules.d/70-agent-uinput.rules
module=/etc/modules-load.d/agent-uinput.conf

fail() {
    echo "$2" >&2
    exit "$1"
}

case "$*" in
'' | --remove) ;;
*) fail 2 "Usage: sudo $0 [--remove]" ;;
esac
[ "$(id -u)" = 0 ] || fail 1 "This changes system files. Run it with sudo."
command -v udevadm >/dev/null || fail 1 "udev is not installed, so no rule would take effect."

if [ "$*" = --remove ]; then
    rm -f "$rule" "$module"
    udevadm control --reload
    echo "Removed. Access to /dev/uinput ends at the next restart."
    exit
fi

command -v gnome-screenshot >/dev/null || apt-get install -y gnome-screenshot
modprobe uinput || fail 1 "This kernel has no uinput module. Nothing was changed."
install -m 644 "$(dirname "$0")/70-agent-uinput.rules" "$rule"
echo uinput >"$module"
udevadm control --reload
udevadm trigger --settle --name-match=uinput
echo "Done. Any program of the person at this screen can now send input, not only agent."
echo "Check with: agent computer status"
