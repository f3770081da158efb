# shellcheck shell=bash
# Sourced by every script test, which starts in tests/ with BUILD naming the build folder and CORPUS the
# optional shared material. It puts dxilkit on the PATH and makes the scratch folder $WORK.
set -euo pipefail
PATH=$BUILD:$PATH
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# expect_status STATUS COMMAND...: leaves the command's output in $WORK/out and $WORK/err.
expect_status() {
  local wanted=$1 status=0
  shift
  "$@" >"$WORK/out" 2>"$WORK/err" || status=$?
  [ "$status" = "$wanted" ] || fail "status $status instead of $wanted from: $*"$'\n'"$(cat "$WORK/err")"
}

# expect_text FILE TEXT and expect_no_text FILE TEXT look for a fixed string.
expect_text() {
  grep -qF -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(head -n 60 "$1")"
}

expect_no_text() {
  ! grep -F -- "$2" "$1" || fail "unexpected '$2' in $1"
}

# expect_snapshot ACTUAL EXPECTED: the files are equal. UPDATE_SNAPSHOTS=1 rewrites EXPECTED instead.
expect_snapshot() {
  [ -z "${UPDATE_SNAPSHOTS:-}" ] || cp "$1" "$2"
  diff -u "$2" "$1" || fail "$2 differs; UPDATE_SNAPSHOTS=1 accepts the new output"
}
