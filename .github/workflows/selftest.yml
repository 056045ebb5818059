# Runs `simmux selftest` on a real emulator and a real simulator.
name: selftest

on:
  workflow_dispatch:
  schedule:
    - cron: "0 5 * * 1"

permissions:
  contents: read

jobs:
  selftest:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: android, runner: ubuntu-latest }
          - { platform: ios, runner: macos-latest }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: pip install --constraint constraints.txt .

      - name: Create an AVD
        if: matrix.platform == 'android'
        env:
          IMAGE: system-images;android-36;google_apis;x86_64
        run: |
          sudo chmod a+rw /dev/kvm
          export ANDROID_AVD_HOME="$RUNNER_TEMP/avd"
          mkdir "$ANDROID_AVD_HOME"
          tools="$ANDROID_HOME/cmdline-tools/latest/bin"
          "$tools/sdkmanager" --install emulator platform-tools "$IMAGE" < <(yes)
          "$tools/avdmanager" create avd --name Selftest --package "$IMAGE" --device pixel_7
          printf 'ANDROID_AVD_HOME=%s\nSIMMUX_DEVICE=Selftest\n' "$ANDROID_AVD_HOME" >> "$GITHUB_ENV"

      - uses: actions/setup-node@v5
        if: matrix.platform == 'ios'
        with:
          node-version: 26
      - name: Create a simulator
        if: matrix.platform == 'ios'
        run: echo "SIMMUX_DEVICE=$(xcrun simctl create Selftest 'iPhone 17 Pro')" >> "$GITHUB_ENV"

      - run: simmux setup --yes
      - run: simmux boot
      - run: simmux selftest --output report.json
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: selftest-${{ matrix.platform }}
          path: report.json
