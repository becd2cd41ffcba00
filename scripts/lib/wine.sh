# shellcheck shell=bash
# Sets up a Wine in which our programs run, for scripts/wine and scripts/package-check. Source
# common.sh first.

in_wine=${root:?}/scripts/lib/in-wine

# make_wine_prefix: creates WINEPREFIX, with what Wine 8 lacks. Its screen is WINE_DISPLAY.
make_wine_prefix() {
  have wine || apt_install wine wine64 || fail "Wine is missing. Install it and run this again."
  need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
  local system=${WINEPREFIX:?}/drive_c/windows/system32
  mkdir -p "$WINEPREFIX"
  "$in_wine" wineboot --init 2>/dev/null
  x86_64-w64-mingw32-gcc -shared -o "$system/bcryptprimitives.dll" \
    "$root/scripts/lib/wine/bcryptprimitives.c" -ladvapi32
}

# Lets COM in WINEPREFIX carry a click on a toast from one process to another.
add_activator_proxy() {
  need x86_64-w64-mingw32-widl mingw-w64-tools
  local sources=$root/scripts/lib/wine build=$WINEPREFIX/proxy
  mkdir -p "$build"
  (
    cd "$build" || exit
    x86_64-w64-mingw32-widl --win64 -Oif -I"$sources" -h -p -u "$sources/activator.idl"
    x86_64-w64-mingw32-widl --dlldata-only -o dlldata.c activator
    x86_64-w64-mingw32-gcc -w -shared -DREGISTER_PROXY_DLL -Wl,--export-all-symbols \
      -o ../drive_c/windows/system32/activator.dll ./*.c -lrpcrt4 -lole32 -luuid
  )
  "$in_wine" regsvr32 /s activator.dll
}

# Ends every program in WINEPREFIX, and no other.
stop_wine() { ! wineserver --kill 2>/dev/null || wineserver --wait; }
