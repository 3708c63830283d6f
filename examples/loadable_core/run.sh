#!/bin/sh
# Usage: run.sh [FOLDER]. Needs sspu and Icarus Verilog on PATH.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=${1:-sim_build/loadable_core}
mkdir -p "$build"
cd "$build"
cp "$here/../verilog_chain/x.hex" .

for layer in silu gelu mish; do
    sspu generate $layer --n 16 --b 12 --name $layer -o layers
done
sspu share layers/silu.json layers/gelu.json --loadable --name activation -o .
sspu image activation.json --member 1 --context 0 -o layer0.hex
# Mish was no member, but it is as smooth as they are.
sspu image activation.json layers/mish.json --context 1 -o layer1.hex

words=$(($(wc -l <layer0.hex)))
elements=$(($(grep -v '^//' x.hex | wc -w)))
iverilog -g2005 -o layers.vvp -Ptwo_layers_tb.WORDS="$words" -Ptwo_layers_tb.ELEMENTS="$elements" \
    "$here/two_layers_tb.v" "$here/image_sender.v" activation.v
vvp layers.vvp

sspu compare activation.json --member 1 x.hex --actual y0.hex
sspu compare layers/mish.json x.hex --actual y1.hex --within 1
