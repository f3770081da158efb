#!/usr/bin/env bash
# The README's examples work, the docs' links lead somewhere, and their tables match the program.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
root=$PWD/..
fence='```'

cp -r "$root/examples" "$WORK"
sed -n "/^${fence}sh/,/^$fence\$/{/^$fence/!p}" "$root/README.md" >"$WORK/example.sh"
(cd "$WORK" && expect_status 0 bash -e -o pipefail example.sh && cmp histogram.dxil same.dxil)

for page in "$root/README.md" "$root"/docs/*.md; do
  while read -r link; do
    [ -e "$(dirname "$page")/$link" ] || fail "$page links to $link, which is not there"
  done < <(grep -oP '\]\(\K[\w/.-]+(?=[)#])' "$page")
done

dxilkit --help | awk '/^  / { print $1 }' >"$WORK/commands"
dxilkit manual man >"$WORK/page"
while read -r command; do
  expect_text "$root/docs/commands.md" "\`$command"
  expect_text "$WORK/page" ".SS dxilkit ${command//-/\\-} "
done <"$WORK/commands"

dxilkit explain limits >"$WORK/limits"
grep '^| [0-9]' "$root/docs/limits.md" | sed 's/^| //; s/ |$//; s/ | / /; :a; s/^\([0-9]*\),/\1/; ta' |
  diff - <(sed -E 's/^ +//; s/  +/ /' "$WORK/limits") || fail "docs/limits.md differs from: dxilkit explain limits"

# completions WORD...: what bash offers for the last word.
completions() {
  bash -c "$(dxilkit manual bash)"'
    COMP_WORDS=(dxilkit "$@") COMP_CWORD=$#; _dxilkit; echo "${COMPREPLY[*]}"' bash "$@"
}
[ "$(completions re)" = "rebind reflect" ] || fail "commands do not complete"
[ "$(completions part e)" = extract ] || fail "actions do not complete"
[ "$(completions validate x --st)" = --strict ] || fail "options do not complete"
