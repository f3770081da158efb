#!/usr/bin/env bash
# Every DXIL container of the corpus is listed as DXC lists it.
# shellcheck source=tests/support/harness.sh
source support/harness.sh

count=0
while IFS=$'\t' read -r file hash; do
  dxilkit dis "$CORPUS/corpus/$file" >"$WORK/$hash"
  count=$((count + 1))
done < <(grep ^dxil/ "$CORPUS/corpus/index.tsv" | cut -f 1,7)
[ $count -gt 0 ] || fail "the corpus is empty"
cd "$WORK"
sha256sum -- * | awk 'substr($1, 1, 16) != $2 { print "no listing has the hash " $2; wrong = 1 } END { exit wrong }'
echo "$count listings"
