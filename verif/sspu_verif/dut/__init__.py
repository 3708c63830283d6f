"""The design under test, ours or a user's, made fit for every simulator.

A user's files become one text (`sources`), its ports get roles (`wiring`, `binding`), and an
`adapter` gives it AXI4-Stream pins. The simulators see only the resulting `toplevel.Dut`.
`synthesised` gives the design that synthesis makes of the same files.
"""
