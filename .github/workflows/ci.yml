name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    container: python:3.14-bookworm  # Debian, whose Chromium is a plain package
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the gate takes the entry that joined the branch last
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: bash .ci/run

  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0  # the gate takes the entry that joined the branch last
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: pip install .
      - name: Run the suites
        # Status 1 means that some fits failed, which the check reports.
        run: |
          for suite in leaderboard leaderboard_families; do
            screenbench run "scenarios/$suite.yaml" --out "$RUNNER_TEMP/runs/$suite" || [ $? = 1 ]
          done
      - name: Compare with the board
        shell: bash  # for pipefail
        run: |
          status=0
          for run in "$RUNNER_TEMP"/runs/*; do
            screenbench leaderboard check "$run" | tee -a "$GITHUB_STEP_SUMMARY" || status=1
          done
          exit $status

  # With no `concurrency`, which would cancel a waiting record whenever another push came.
  publish:
    if: github.event_name == 'push'
    needs: tests
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: pip install .
      - name: Run the suites and record them
        # Status 1 means that some fits failed, which the entry shows.
        run: |
          for suite in leaderboard leaderboard_families; do
            screenbench run "scenarios/$suite.yaml" --out "$RUNNER_TEMP/runs/$suite" || [ $? = 1 ]
            screenbench leaderboard record "$RUNNER_TEMP/runs/$suite" --board "$RUNNER_TEMP/new"
          done
      - name: Build the pages and commit them, again if another push came first
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          for _ in 1 2 3 4 5; do
            git fetch origin main
            git reset --hard origin/main
            cp "$RUNNER_TEMP"/new/*.json reports/leaderboard
            screenbench leaderboard build
            git add reports/leaderboard
            git commit -m "Record the leaderboard for ${GITHUB_SHA::7}"
            git push origin HEAD:main && exit
          done
          exit 1

  deploy:
    needs: publish
    runs-on: ubuntu-latest
    concurrency: pages  # only the newest matters
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: main
      - uses: actions/upload-pages-artifact@v3
        with:
          path: reports/leaderboard
      - id: deploy
        uses: actions/deploy-pages@v4
