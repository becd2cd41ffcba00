name: Release

# Started by hand, it builds and checks every package, and releases nothing.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # Debian 12 makes the Linux programs need no glibc newer than 2.36.
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, container: "rust:1-bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "rust:1-bookworm" }
          - { platform: osx-x64, runner: macos-15-intel }
          - { platform: osx-arm64, runner: macos-15 }
          - { platform: win-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    env:
      PACKAGER: ${{ vars.PACKAGER }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/setup
      - run: scripts/package --out packages
        env:
          MACOS_CERTIFICATE: ${{ runner.os == 'macOS' && secrets.MACOS_CERTIFICATE || '' }}
          MACOS_CERTIFICATE_PASSWORD: ${{ runner.os == 'macOS' && secrets.MACOS_CERTIFICATE_PASSWORD || '' }}

      - name: Install and use the packages
        if: runner.os == 'Linux'
        run: scripts/package-check --packages packages deb archive appimage
      - name: Check the app's signature, and install and start it
        if: runner.os == 'macOS'
        run: |
          hdiutil attach -nobrowse -mountpoint "$RUNNER_TEMP/dmg" packages/*.dmg
          codesign --verify --deep --strict "$RUNNER_TEMP/dmg/AgentNotify.app"
          # Without the certificate, a release would reset its users' permissions.
          if [ "$GITHUB_REF_TYPE" = tag ]; then
            codesign --display --requirements - "$RUNNER_TEMP/dmg/AgentNotify.app" | grep certificate
          fi
          "$RUNNER_TEMP/dmg/AgentNotify.app/Contents/MacOS/agentnotify" --version
          ditto "$RUNNER_TEMP/dmg/AgentNotify.app" /Applications/AgentNotify.app
          open /Applications/AgentNotify.app
          echo /Applications/AgentNotify.app/Contents/MacOS >>"$GITHUB_PATH"
      - name: Run the installer and its CLI from PATH, and start the app
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process -Wait (Get-Item packages/*-setup.exe).FullName /S
          $env:Path = [Environment]::GetEnvironmentVariable('Path', 'User')
          agentnotify --version
          $folder = Split-Path (Get-Command agentnotify).Source
          Start-Process (Join-Path $folder 'agentnotify-desktop.exe')
          Add-Content $env:GITHUB_PATH $folder
      - name: Try the installed app with doctor
        if: runner.os != 'Linux'
        timeout-minutes: 10
        run: |
          # The tray's check appears once the app has started. If it never does, the last line fails.
          for _ in $(seq 60); do
            agentnotify doctor --json >checks.json || true
            if grep -q '"name": "tray"' checks.json; then break; fi
            sleep 1
          done
          # Nobody is there to allow notifications.
          agentnotify doctor --unattended --timeout 2m --ignore toasts | tee -a "$GITHUB_STEP_SUMMARY"
          grep -q '"name": "tray"' checks.json

      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: packages/*
          if-no-files-found: error

  release:
    needs: [test, package]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          path: packages
          merge-multiple: true
      - name: Add install.sh, SHA256SUMS and the manifests
        run: |
          # The tag must name the version that was built.
          ls "packages/agentnotify-${GITHUB_REF_NAME#v}-linux-x64.tar.gz"
          homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          scripts/package-release --complete packages "$homepage/releases/download/$GITHUB_REF_NAME" "$homepage"
      - run: gh release create "$GITHUB_REF_NAME" packages/* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
