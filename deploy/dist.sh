#!/usr/bin/env bash
# Builds an archive for each OS/ARCH that is given, and their checksums, in dist/. Run it through make dist.
set -euo pipefail
rm -rf dist
for platform in "$@"; do
  os=${platform%/*}
  name=landfall_${VERSION}_${os}_${platform#*/}
  mkdir -p "dist/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=${platform#*/} go build -trimpath -ldflags "$LDFLAGS" -o "dist/$name/" ./cmd/landfall
  cp LICENSE README.md "dist/$name"
  if [[ $os == windows ]]; then
    cp "dist/$name/landfall.exe" "dist/$name/kubectl-landfall.exe"
    (cd "dist/$name" && zip -qr "../$name.zip" .)
  else
    ln -s landfall "dist/$name/kubectl-landfall"
    ln -s landfall "dist/$name/kubectl_complete-landfall"
    (cd "dist/$name" && tar -czf "../$name.tar.gz" -- *)
  fi
  rm -r "dist/${name:?}"
done
cd dist
shasum -a 256 landfall_* | tee checksums.txt
