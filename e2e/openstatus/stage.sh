# shellcheck shell=sh
# Copies the tests beside their tools, and compiles Belfry's services to ours.binpb there.
tools="${TOOLS:?}/openstatus"
export PATH="$TOOLS/node/bin:$tools/python/bin:$tools/node_modules/.bin:$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp e2e/openstatus/* "$work"
ln -s "$tools/node_modules" "$work"
buf build crates/openstatus/proto --output "$work/ours.binpb"
