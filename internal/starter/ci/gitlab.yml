# A merge request replays the baseline, and runs live what replay cannot vouch for when there is a key.
# A schedule (Build > Pipeline schedules) runs every case live, to catch a model that changed.
#
# SET THIS under Settings > CI/CD > Variables:
#   HOLDFAST_SOURCE    the URL of a release archive (.tar.gz), or a git URL with #TAG
# Optional:
#   HOLDFAST_SHA256    the archive's checksum
#   HOLDFAST_MAX_COST  US dollars
#   OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY; for another provider, add its key to the test below
<% .Name %>:
  image: golang:1.26 # any with git, curl and what your app needs; Go is only for building holdfast from a git URL
  stage: test # if your pipeline lists its own stages, name one of them
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web"
  variables:
    SUITE: <% quote .Suite %>
    GIT_DEPTH: "0" # --base reads the baseline of an earlier commit
    HOLDFAST_BIN: $CI_PROJECT_DIR/.holdfast/bin
    RESULTS: $CI_PROJECT_DIR/.holdfast/results
  before_script:
    - |
      mkdir -p .holdfast && echo '*' > .holdfast/.gitignore
<% script "install.sh" 6 %>
    # Add commands here to install what your app needs.
  script:
    - |
      BASE=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
<% script "gate.sh" 6 %>
  artifacts:
    when: always
    paths: [.holdfast/results/]
    reports:
      junit: .holdfast/results/gate.xml
