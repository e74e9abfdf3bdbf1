#!/bin/sh
# Stands in for the binary, and starts it behind the command in WRAPPER.
eval "exec $WRAPPER \"\$WRAPPED\" \"\$@\""
