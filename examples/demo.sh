#!/usr/bin/env bash
# Deploys a shop, ships a broken upgrade, and shows what Landfall makes of it. Run it through make demo.
set -euo pipefail
show() {
  printf '\n$ %s\n' "$*"
  "$@"
}
show landfall apply shop examples/shop -n demo --create-namespace
if show landfall apply shop examples/shop -n demo -f examples/broken-values.yaml; then
  echo "That upgrade should have failed." >&2
  exit 1
fi
show landfall history shop -n demo
show landfall status shop -n demo

echo
if [[ -t 0 && -t 1 ]]; then
  read -rp "Look at it in a browser, with landfall ui? [Y/n] " answer
  if [[ $answer != [nN]* ]]; then
    echo "To go on in another terminal: export KUBECONFIG=$KUBECONFIG"
    landfall ui
  fi
else
  echo "On a terminal, the demo now offers its web page: landfall ui"
fi
