# Copy this to .github/workflows/. The project has clipwright among its packages, and its lock file is committed.
name: Nightly characters

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  CLIPWRIGHT_RUN_ID: ${{ github.run_id }}

jobs:
  # Last night's costs become an artefact of this run, so that a shard that is run again still gets the same copy.
  costs:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/cache/restore@v4
        with:
          path: costs.json
          key: clipwright-costs-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: clipwright-costs-
      - uses: actions/upload-artifact@v4
        with:
          name: costs
          path: costs.json
          if-no-files-found: ignore
          overwrite: true

  shard:
    needs: costs
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      # Install a Blender that is at least as new as your animators'.
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends blender python3-numpy
      - uses: actions/cache/restore@v4
        with:
          path: .clipwright/cache
          key: clipwright-cache-${{ env.SHARD }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: clipwright-cache-${{ env.SHARD }}-
      # A pattern may match nothing, as on the first night.
      - uses: actions/download-artifact@v4
        with:
          pattern: costs
          merge-multiple: true
      - run: npx clipwright build --shard "$SHARD" --costs costs.json --out shard --reporter github
      # One broken character fails the step above. The rest are still worth keeping.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          overwrite: true
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: .clipwright/cache
          key: clipwright-cache-${{ env.SHARD }}-${{ github.run_id }}-${{ github.run_attempt }}

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: actions/download-artifact@v4
        with:
          pattern: costs
          merge-multiple: true
      # Last night's output: the report compares with it, and a failed character keeps its bundle from it.
      - uses: actions/cache/restore@v4
        with:
          path: out
          key: clipwright-out-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: clipwright-out-
      - run: npx clipwright merge shards/* --costs costs.json --out out --report report
      - if: ${{ !cancelled() }}
        run: cat report/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        run: npx clipwright preview --export preview
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: characters
          path: |
            out
            report
            preview
          overwrite: true
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: out
          key: clipwright-out-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: costs.json
          key: clipwright-costs-${{ github.run_id }}-${{ github.run_attempt }}
