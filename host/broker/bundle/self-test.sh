#!/bin/sh
# Usage: self-test.sh [AGENT]
# Checks the macOS backend on TextEdit, by what reaches the disk. In another terminal, start
# `agent --share` first and confirm both prompts. Keep your hands off the keyboard for ten seconds.
set -eu

agent=${1:-agent}
folder=$(mktemp -d)
file=$folder/self-test.txt
failures=0

call() {
    action=$1
    arguments=$2
    shift 2
    "$agent" computer tool call --name "$action" --arguments-json "$arguments" "$@"
}

check() {
    name=$1
    shift
    if "$@" >"$folder/output" 2>&1; then
        echo "ok      $name"
    else
        echo "FAILED  $name"
        sed 's/^/        /' "$folder/output"
        failures=$((failures + 1))
    fi
}

soon() {
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        if "$@"; then return 0; fi
        sleep 0.5
    done
    return 1
}

shows() { call observe '{"app": "TextEdit", "full": true}' | grep -F "$1"; }
is_png() { call observe "$1" --image "$folder/shot.png" && file "$folder/shot.png" | grep PNG; }

# Runs steps in TextEdit, saves, and looks for the text in the file.
writes() {
    frame=$(call observe '{"app": "TextEdit"}' | sed -n '1s/.*frame_id=\([^ ]*\).*/\1/p')
    call batch "{\"frame_id\": \"$frame\", \"steps\": [$1, {\"action\": \"key\", \"key\": \"cmd+s\"}]}" &&
        soon grep -F "$2" "$file"
}

echo "één fish" >"$file"
open -e "$file"
area='"match": {"role": "text area", "name": ""}'
clipboard=$(pbpaste)

check "the tree holds the file's text" soon shows fish
check "a screenshot of the desktop" is_png '{}'
check "a screenshot of one window" is_png '{"app": "TextEdit", "show": "image"}'
check "set_value and a shortcut" writes "{\"action\": \"set_value\", $area, \"value\": \"red fish\"}" "red fish"
check "select_text, and typing any script" writes \
    "{\"action\": \"select_text\", $area, \"text\": \"red\"}, {\"action\": \"type\", \"text\": \"Größe 你好\"}" "Größe 你好 fish"
check "a click, and paste" writes "{\"action\": \"click\", $area}, {\"action\": \"paste\", \"text\": \"pasted\"}" pasted
check "the clipboard is put back" test "$(pbpaste)" = "$clipboard"
check "the record verifies" "$agent" replay --verify

echo "$failures failed. You can close $file in TextEdit."
[ "$failures" = 0 ]
