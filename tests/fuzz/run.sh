#!/usr/bin/env bash
# Fuzzes one target for some seconds. Its corpus, its log and any finding go to FOLDER, which seeds.sh filled.
# Usage: run.sh FUZZER FOLDER SECONDS TARGET
set -euo pipefail
fuzzer=$1 folder=$2 seconds=$3 target=$4
status=0
FUZZ_TARGET=$target "$fuzzer" "$folder/$target" -max_total_time="$seconds" -max_len=32768 -timeout=25 \
  -rss_limit_mb=2048 -malloc_limit_mb=1024 -close_fd_mask=2 -print_final_stats=1 \
  -artifact_prefix="$folder/$target-" >/dev/null 2>"$folder/$target.log" || status=$?
if [ "$status" = 0 ]; then
  echo "$target: $(grep -a '^Done' "$folder/$target.log")"
else
  tail -n 60 "$folder/$target.log"
fi
exit "$status"
