#!/usr/bin/env bash
# Uses dxilkit from outside its tree: from the .deb and the .tar.gz, with find_package, pkg-config and FetchContent.
# shellcheck source=tests/support/harness.sh
source support/harness.sh
root=$(dirname "$PWD")
PATH=${PATH#"$BUILD":}
cd "$WORK"

cpack --config "$BUILD/CPackConfig.cmake" -B packages >/dev/null
dpkg-deb -x packages/*.deb deb
mkdir archive
tar -xzf packages/*.tar.gz -C archive --strip-components 1

for prefix in "$WORK/deb/usr" "$WORK/archive"; do
  "$prefix/bin/dxilkit" compile "$root/examples/histogram.hlsl" -T cs_6_6 -o histogram.dxil
  "$prefix/bin/dxilkit" validate --strict histogram.dxil
  "$prefix/lib/dxilkit/compat/dxv" histogram.dxil
  expect_text "$prefix/share/man/man1/dxilkit.1" '\-\-strict'
  { nm -g --defined-only -j "$prefix/lib/libdxilkit.a" && nm -D --defined-only -j "$prefix/lib/libdxilkit.so"; } >symbols
  [ "$(grep -c '^dxk_compile$' symbols)" = 2 ] || fail "a library lacks dxk_compile"
  ! grep -vE '^(dxk_.*|.*\.o:)?$' symbols || fail "a library exports more than dxk_*"
done

read -ra flags < <(PKG_CONFIG_PATH=archive/lib/pkgconfig pkg-config --cflags --libs dxilkit)
strict=(-Wall -Wextra -Wpedantic -Werror)
for header in archive/include/dxilkit/*.h; do
  # Engines and drivers that embed the library are not all on the newest standards.
  for standard in c11 c23 c++11 c++23; do
    cc -std=$standard "${strict[@]}" -fsyntax-only -Iarchive/include -x "${standard%??}" "$header"
  done
  [ "${header##*/}" = dxilkit.h ] || expect_text archive/include/dxilkit/dxilkit.h "${header##*/}"
done
c++ -std=c++23 "${strict[@]}" -x c++ "$root/tests/install/consumer/check.c" "${flags[@]}" -o check
LD_LIBRARY_PATH=archive/lib ./check histogram.dxil

# consume GENERATOR OPTION...: builds the small project, and again after a change to an included file.
consume() {
  rm -rf 'a project' build
  cp -r "$root/tests/install/consumer" 'a project'
  cmake -S 'a project' -B build -G "$@" >/dev/null
  cmake --build build -j "$(nproc)" >/dev/null
  build/check build/fill.dxil
  cp build/fill.dxil first.dxil
  cmake --build build >log
  expect_no_text log 'Generating'
  echo '#define VALUE 43' >'a project/include/value.hlsli'
  cmake --build build >/dev/null
  build/check build/fill.dxil
  ! cmp -s first.dxil build/fill.dxil || fail "the shader was not rebuilt with $1"
}
consume Ninja -DCMAKE_PREFIX_PATH="$WORK/deb/usr"
consume 'Unix Makefiles' -DCMAKE_PREFIX_PATH="$WORK/archive"

# A repository of the tree as it is now, uncommitted changes included.
mkdir repository
cp -r "$root"/{CMakeLists.txt,cmake,include,src,cli,compat,hlsl} repository
(cd repository && git init -q -b main && git add . && git -c user.name=test -c user.email= commit -qm 'The tree')
consume Ninja -DDXILKIT_URL="file://$WORK/repository"
echo "The packages, find_package, pkg-config and FetchContent work"
