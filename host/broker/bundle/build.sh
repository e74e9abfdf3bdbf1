#!/bin/sh
# Usage: build.sh BINARY FOLDER
# Makes FOLDER/Agent.app. CODESIGN_IDENTITY names a certificate to sign it with; without one, macOS
# asks for the permissions again after each build.
set -eu

binary=$1
bundle=$2/Agent.app
version=$("$binary" --version | cut -d ' ' -f 2)

rm -rf "$bundle"
mkdir -p "$bundle/Contents/MacOS"
cp "$binary" "$bundle/Contents/MacOS/agent"
sed "s/@VERSION@/$version/" "$(dirname "$0")/Info.plist" >"$bundle/Contents/Info.plist"
codesign --force --sign "${CODESIGN_IDENTITY:--}" "$bundle"
echo "Built $bundle. Link its Contents/MacOS/agent into a folder on your PATH."
