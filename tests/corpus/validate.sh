#!/usr/bin/env bash
# Verdicts and digests on the corpus and its variants, against those recorded from DXC.
# shellcheck source=tests/support/harness.sh
. support/harness.sh

cd "$CORPUS/corpus"
expect_status 1 dxilkit validate --json dxil variants
python3 - "$WORK/out" <<'END'
import csv, json, sys

files = {file["path"]: file for file in json.load(open(sys.argv[1]))["files"]}
wrong = []
for table in ("index.tsv", "variants.tsv"):
    for row in csv.DictReader(open(table), delimiter="\t"):
        verdict = row["dxc_verdict"]
        if verdict == "-":
            continue
        file = files[row["file"]]
        rules = {finding["rule"] for finding in file["findings"]}
        agrees = verdict == "crash" or (file["status"] == "valid") == (verdict in ("accept", "reject:validator-1.10"))
        if row.get("stored_digest") == "matches":
            agrees &= not rules & {"DXK.DIGEST", "DXK.UNSIGNED"}
            agrees &= ("DXK.OLDERVALIDATOR" in rules) == (verdict in ("reject:psv0", "reject:stage"))
        if not agrees:
            wrong.append(f"{row['file']}: DXC says {verdict}, dxilkit {file['status']} {sorted(rules)}")
sys.exit("\n".join(wrong) or 0)
END

# The others that DXC accepts already hold its digest, as checked above.
awk -F '\t' '$5 == "accept" && $4 != "matches" { print $1, $6 }' index.tsv | while read -r file digest; do
  dxilkit sign "$file" -o "$WORK/signed"
  [ "$(od -An -v -tx1 -j4 -N16 "$WORK/signed" | tr -d ' \n')" = "$digest" ] || fail "$file gets another digest"
done
