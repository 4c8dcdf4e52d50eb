set -eu
fetched=$(mktemp -d)
mkdir -p "$HOLDFAST_BIN"
case ${HOLDFAST_SOURCE:-} in
'')
  echo "HOLDFAST_SOURCE is not set. Add a CI variable of that name: the URL of a holdfast release archive (.tar.gz), or a git URL of its source, with #TAG or #COMMIT at the end to pin it." >&2
  exit 2
  ;;
*.tar.gz | *.tar.gz\?*)
  curl --fail --silent --show-error --location --output "$fetched/holdfast.tar.gz" -- "$HOLDFAST_SOURCE"
  if [ -n "${HOLDFAST_SHA256:-}" ]; then
    echo "$HOLDFAST_SHA256  $fetched/holdfast.tar.gz" | sha256sum -c -
  fi
  tar -xzf "$fetched/holdfast.tar.gz" -C "$HOLDFAST_BIN" holdfast
  ;;
*)
  git clone --quiet -- "${HOLDFAST_SOURCE%%#*}" "$fetched"
  case $HOLDFAST_SOURCE in *'#'*) git -C "$fetched" checkout --quiet "${HOLDFAST_SOURCE#*#}" -- ;; esac
  CGO_ENABLED=0 GOTOOLCHAIN=auto GOBIN="$HOLDFAST_BIN" go install -C "$fetched" ./cmd/holdfast
  ;;
esac
"$HOLDFAST_BIN/holdfast" --version
