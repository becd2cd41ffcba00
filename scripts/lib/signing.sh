# shellcheck shell=bash
# Signs macOS's programs with the certificate in MACOS_CERTIFICATE. macOS remembers a permission by
# the certificate or, without one, by a hash that every build changes.

# The two secrets are taken out of the environment, so that no build script sees them.
certificate=${MACOS_CERTIFICATE:-} certificate_password=${MACOS_CERTIFICATE_PASSWORD:-}
unset MACOS_CERTIFICATE MACOS_CERTIFICATE_PASSWORD
keychain=''

# start_signing FOLDER: imports the certificate into a new keychain there, and names it to Tauri.
# Tauri's own import takes only certificates that Apple has issued.
start_signing() {
  if [ -z "$certificate" ]; then
    echo "warning: MACOS_CERTIFICATE is not set, so users will have to grant permissions anew." >&2
    return 0
  fi
  local password line searched=()
  password=$(openssl rand -hex 16)
  keychain=$1/signing.keychain-db
  security create-keychain -p "$password" "$keychain"
  # Without options, this stops the keychain from locking itself after five minutes.
  security set-keychain-settings "$keychain"
  security unlock-keychain -p "$password" "$keychain"
  base64 --decode <<<"$certificate" >"$1/certificate.p12" || fail "MACOS_CERTIFICATE is not base64"
  security import "$1/certificate.p12" -k "$keychain" -P "$certificate_password" -T /usr/bin/codesign ||
    fail "MACOS_CERTIFICATE could not be imported. Check it and its password against docs/contributing/releasing.md."
  rm "$1/certificate.p12"
  security set-key-partition-list -S apple-tool:,apple: -s -k "$password" "$keychain" >/dev/null

  while read -r line; do searched+=("${line//\"/}"); done < <(security list-keychains -d user)
  security list-keychains -d user -s "$keychain" ${searched[@]+"${searched[@]}"}
  # codesign accepts a certificate that this machine does not trust if it is named by its hash.
  APPLE_SIGNING_IDENTITY=$(security find-identity -p codesigning "$keychain" | awk '$1 == "1)" { hash = $2 } END { print hash }')
  [ -n "$APPLE_SIGNING_IDENTITY" ] || fail "MACOS_CERTIFICATE holds no key and certificate for signing code"
  export APPLE_SIGNING_IDENTITY
}

# sign PROGRAM...: does nothing without a certificate.
sign() {
  [ -z "$keychain" ] || codesign --force --keychain "$keychain" --sign "$APPLE_SIGNING_IDENTITY" "$@"
}

# Deleting the keychain also takes it off the list of those that are searched.
stop_signing() {
  [ -z "$keychain" ] || security delete-keychain "$keychain" || true
}
