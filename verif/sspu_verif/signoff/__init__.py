"""Evidence that one core's Verilog is right, and that the checks would notice if it were not."""
