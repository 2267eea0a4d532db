#!/usr/bin/env bash
# Writes the flight sheet as adit's config. HiveOS sources this after the manifest, so it must not exit.

# A flight sheet that fails must not leave the rig mining for the one before.
rm -f "$CUSTOM_CONFIG_FILENAME"

# The values go through the environment, since any user can read a command line.
if ! (
  umask 077
  export CUSTOM_ALGO CUSTOM_URL CUSTOM_TEMPLATE CUSTOM_PASS CUSTOM_USER_CONFIG
  jq -n '
    def words: [scan("\\S+")];
    # adit may take a bare HOST:PORT for a node.
    def pool: {url: (if contains("://") then . else "stratum+tcp://" + . end)};
    # h-run.sh reads _options, which to adit is a comment.
    def extra:
      if test("\\A\\s*[{]") then fromjson
      elif test("\\A\\s*\"") then "{" + ([scan("[^\n]*[^\\s,]")] | join(",")) + "}" | fromjson
      else {_options: words} end;

    ({algo: env.CUSTOM_ALGO, user: env.CUSTOM_TEMPLATE, pass: env.CUSTOM_PASS} | with_entries(select(.value > "")))
    + {pools: (env.CUSTOM_URL // "" | words | map(pool))}
    + (env.CUSTOM_USER_CONFIG // "" | extra)
  ' >"$CUSTOM_CONFIG_FILENAME" 2>/dev/null # its errors quote the text, which may hold a password
); then
  rm -f "$CUSTOM_CONFIG_FILENAME"
  echo "adit: cannot write $CUSTOM_CONFIG_FILENAME. Extra config arguments are options, or a \"key\": value on each line." >&2
  return 1
fi
