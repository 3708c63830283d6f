#!/bin/sh
# Usage: run.sh [FOLDER]. Needs sspu and Icarus Verilog on PATH.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
build=${1:-sim_build/verilog_chain}
mkdir -p "$build"
cd "$build"
cp "$here/x.hex" "$here/bias.hex" .

sspu generate add --n 16 --name add16 -o .
sspu generate gelu --n 16 --b 12 --name gelu16 -o .
iverilog -g2005 -o chain.vvp "$here/bias_gelu_tb.v" "$here/bias_gelu.v" add16.v gelu16.v
vvp chain.vvp

# What the chain gave must be the GeLU of the adder's own results.
sspu run add16.json x.hex bias.hex -o sum.hex
sspu compare gelu16.json sum.hex --actual y.hex
