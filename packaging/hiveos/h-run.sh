#!/usr/bin/env bash
# Mines. HiveOS runs this again whenever it ends.
set -eo pipefail
cd "$(dirname "$0")"
# shellcheck source=packaging/hiveos/h-manifest.conf
. ./h-manifest.conf

lines=$(jq -r '._options[]?' "$CUSTOM_CONFIG_FILENAME")
options=()
[[ -z $lines ]] || mapfile -t options <<<"$lines"

mkdir -p "${CUSTOM_LOG_BASENAME%/*}"
# The later option wins, so a flight sheet cannot move the API away from h-stats.sh.
exec ./adit "${options[@]}" --config "$CUSTOM_CONFIG_FILENAME" --api-bind "$ADIT_API_PORT" \
  --log-file "$CUSTOM_LOG_BASENAME.log" --no-tui
