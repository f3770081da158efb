#!/usr/bin/env bash
# A write that cannot finish leaves neither a partial file nor a damaged original.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
original=$PWD/fixtures/container/shader.dxil
mkdir "$WORK/folder"
cd "$WORK/folder"
cp "$original" shader.dxil

untouched() {
  cmp "$original" shader.dxil
  [ "$(ls -A)" = shader.dxil ] || fail "$1 leaves: $(ls -A)"
}

# The limit on a file's size stands in for a full disk: the first kilobyte is written, and the rest fails.
for command in 'sign shader.dxil -o shader.dxil' 'strip --in-place shader.dxil' 'dis shader.dxil -o new.ll'; do
  expect_status 2 bash -c "ulimit -f 1; exec dxilkit $command"
  expect_text "$WORK/err" 'cannot write'
  untouched "$command"
done
expect_status 2 dxilkit dis shader.dxil -o /dev/full
expect_status 2 bash -c 'dxilkit info shader.dxil >/dev/full'

# A reader that has gone is a failure, whether or not the signal is ignored.
python3 - <<'END'
import os, subprocess
for restore in (True, False):
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run(["dxilkit", "dis", "shader.dxil"], stdout=writer, restore_signals=restore).returncode
END

# strace sends the signal as the program starts to write. The leak checker cannot work under it.
for signal in KILL TERM; do
  for output in shader.dxil new.dxil; do
    ! ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e inject=write:signal=$signal \
      dxilkit strip shader.dxil -o $output || fail "SIG$signal did not end the program"
    untouched "SIG$signal"
  done
done
