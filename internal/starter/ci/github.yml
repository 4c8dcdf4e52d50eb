# A pull request replays the baseline, and runs live what replay cannot vouch for when there is a key.
# The schedule runs every case live, to catch a model that changed.
name: <% quote .Name %>

on:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pull-requests: write
    env:
      SUITE: <% quote .Suite %>
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the pull request's merge commit, and the base that it was merged into
          persist-credentials: false

      - name: Install holdfast
        env:
          # SET THIS under Settings > Secrets and variables > Actions > Variables: the URL of a release
          # archive (.tar.gz), or a git URL with #TAG. Make it a secret instead if the URL holds a token.
          HOLDFAST_SOURCE: ${{ secrets.HOLDFAST_SOURCE || vars.HOLDFAST_SOURCE }}
          HOLDFAST_SHA256: ${{ vars.HOLDFAST_SHA256 }} # optional: the archive's checksum
          HOLDFAST_BIN: ${{ runner.temp }}/holdfast-bin
        run: |
<% script "install.sh" 10 %>

      # Add steps here to install what your app needs.

      - name: Gate
        env:
          # For another provider, add its variables here and its key to the test below.
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          HOLDFAST_MAX_COST: ${{ vars.HOLDFAST_MAX_COST }} # optional: US dollars
          BASE: ${{ github.event_name == 'pull_request' && 'HEAD^1' || '' }}
          HOLDFAST_BIN: ${{ runner.temp }}/holdfast-bin
          RESULTS: ${{ runner.temp }}/holdfast-results
        run: |
<% script "gate.sh" 10 %>

      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: holdfast
          path: ${{ runner.temp }}/holdfast-results
          if-no-files-found: ignore

      # A fork's token cannot comment. Its result is still in the step summary.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
          MARKER: <% quote .Marker %>
          RESULTS: ${{ runner.temp }}/holdfast-results
        run: |
          mkdir -p "$RESULTS"
          {
            echo "$MARKER"
            cat "$RESULTS/gate.md" || echo "holdfast could not gate the latest commit: see the job's log."
          } > "$RESULTS/comment.md"
          issues="repos/$GITHUB_REPOSITORY/issues"
          earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
            --jq '.[] | select(.user.type == "Bot" and (.body | startswith(env.MARKER))) | .id' | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$RESULTS/comment.md"
          else
            gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$RESULTS/comment.md"
          fi
