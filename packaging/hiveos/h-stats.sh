#!/usr/bin/env bash
# Sets khs and stats. HiveOS's agent sources this without the manifest, so all else stays in a subshell.

# shellcheck disable=SC2034 # the agent reads both
read -r khs stats <<<"$(
  # shellcheck source=packaging/hiveos/h-manifest.conf
  . "$(dirname "${BASH_SOURCE[0]}")/h-manifest.conf"

  ask() {
    local reply
    { echo "$1" >&3 && read -r -d '' -t 5 reply <&3; } 3<>"/dev/tcp/127.0.0.1/$ADIT_API_PORT" && printf %s "$reply"
  }

  {
    summary=$(ask summary) && threads=$(ask threads) && jq -n -r --arg summary "$summary" --arg threads "$threads" '
      def number: tonumber + 0; # without the sum, jq 1.7 would keep the zeros of 0.00
      def records: [scan("[^|]+") | [scan("([^;=]+)=([^;]*)") | {(.[0]): .[1]}] | add];
      # Each algorithm has these keys. Those of the second end in 2, and so on.
      def stats($rig; $devices):
        def each(field): $devices | map(select((.ALGO // $rig.ALGO) == $rig.ALGO) | field | number);
        {
          hs: each(.KHS), hs_units: "khs", temp: each(.TEMP) | map(floor), fan: each(.FAN),
          bus_numbers: each(.BUS) | map(if . < 0 then null else . end), ar: [$rig.ACC, $rig.REJ | number], algo: $rig.ALGO
        };
      ($summary | records) as $rigs | ($threads | records) as $devices
      | [
        $rigs | keys[] as $n | .[$n] as $rig
        | stats($rig; $devices) + (if length > 1 then {total_khs: $rig.KHS | number} else {} end)
        | with_entries(.key += (if $n > 0 then "\($n + 1)" else "" end))
      ]
      | add + {uptime: $rigs[0].UPTIME | number, ver: $rigs[0].VER}
      | "\($rigs[0].KHS | number) \(tojson)"'
  } 2>/dev/null || echo 0 null
)"
