#!/bin/sh
# Serves SmolLM2 on loopback with llama.cpp. The first use downloads, converts and quantises it.
#
# Usage: serve.sh [360m|1.7b] [more llama-server flags]
set -eu

size=${1:-360m}
[ $# -eq 0 ] || shift
case $size in
360m) source=HuggingFaceTB/SmolLM2-360M-Instruct precision=q8_0 port=8360 ;;
1.7b) source=HuggingFaceTB/SmolLM2-1.7B-Instruct precision=q4_0 port=8170 ;;
*) echo "serve.sh: the size is 360m or 1.7b, not $size" >&2 && exit 2 ;;
esac

cache=${XDG_CACHE_HOME:-$HOME/.cache}/holdfast-models
model=$cache/smollm2-$size-$precision.gguf
if [ ! -f "$model" ]; then
	python3 -m venv "$cache/venv"
	"$cache/venv/bin/pip" install --quiet gguf safetensors huggingface_hub ml_dtypes
	HF_HUB_DISABLE_TELEMETRY=1 "$cache/venv/bin/python" "$(dirname "$0")/convert.py" "$source" "$model.f16"
	llama-quantize "$model.f16" "$model.part" "$precision" >"$cache/quantize.log" 2>&1
	mv "$model.part" "$model"
	rm "$model.f16"
fi

exec llama-server --model "$model" --alias "smollm2-$size" --host 127.0.0.1 --port "$port" \
	--jinja --ctx-size 8192 --poll 0 "$@"
